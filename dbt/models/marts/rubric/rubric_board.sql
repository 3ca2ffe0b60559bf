-- Grain: one row per edition, route, condition and model.
-- Scores are summed in millionths, so that a mean does not depend on the order of its rows.
with asks as (
    select
        *,
        round(score * 1000000)::hugeint as millionths,
        row_number() over (model_asks order by score nulls last, item, repeat) as place,
        count(score) over model_asks as of_counted
    from {{ ref('rubric_scores') }}
    window model_asks as (partition by study, edition, route, condition, model)
),

totals as (
    select
        study, edition, route, condition, model,
        count(*) as asks,
        count(*) filter (where status in ('scored', 'unscored')) as replies,
        count(*) filter (where status = 'scored') as scored,
        count(*) filter (where status = 'unscored') as unscored,
        count(*) filter (where status = 'error') as errors,
        count(*) filter (where status = 'unsent') as unsent,
        count(score) as counted,
        sum(millionths) as total,
        sum(millionths)::double / (count(score) * 1000000) as mean,
        min(score) as min,
        max(score) as max,
        avg(words) filter (where status = 'scored') as words,
        (sum(latency_s::decimal(18, 6)) filter (where status = 'scored' and service is null))::double
            / count(latency_s) filter (where status = 'scored' and service is null) as latency_s,
        count(service) filter (where status in ('scored', 'unscored')) as half_price_replies,
        sum(headline::integer)::bigint as headline,
        sum(facts_agreed)::bigint as facts_agreed,
        sum(facts_voted)::bigint as facts_voted,
        max(call) filter (where place = (of_counted + 1) // 2) as typical_call,
        bool_or(simulated) as simulated
    from asks
    group by study, edition, route, condition, model
),

placed as (
    select
        totals.*, standings.rank, nullif(standings.tied_with, '') as tied_with,
        {{ retired('totals') }} as retired,
        {{ board_of('totals') }} as board
    from totals
    left join {{ source('facts', 'standings') }} as standings using (study, edition, route, condition, model)
),

gains as (
    select study, edition, route, condition, model, difference, low, high, verdict
    from {{ source('facts', 'compared') }}
    where "between" = 'conditions' and other_condition = ''
)

{% set row = ['edition', 'route', 'condition', 'model'] -%}
select
    study, edition, route, condition, model, rank, mean, min, max, out_of,
    case when list_contains(string_split(tied_with, '|'), lag(model) over ordered) then lag(model) over ordered end
        as tied_with_above,
    case when list_contains(string_split(tied_with, '|'), lead(model) over ordered) then lead(model) over ordered end
        as tied_with_below,
    gains.difference as delta, gains.verdict as change,
    asks, replies, scored, unscored, errors, unsent, counted,
    headline, headline_low, headline_high, facts_agreed, facts_voted, agreed_low, agreed_high,
    words, latency_s, typical_call, simulated, retired, board,
    row_number() over ordered as place,
    mean_low as low, mean_high as high, tied_with, gains.low as delta_low, gains.high as delta_high,
    half_price_replies
from placed
inner join {{ source('facts', 'rubric_scales') }} using (study)
left join gains using (study, edition, route, condition, model)
{% for figure in ['mean', 'headline', 'agreed'] -%}
{{ join_interval(figure, 'placed', row) }}
{% endfor -%}
window ordered as (
    partition by study, edition, board, condition order by retired, mean desc nulls last, min desc, words nulls last, model
)
