-- Grain: one row per edition, route, condition and model.
with asks as (
    select
        *,
        row_number() over (model_asks order by score nulls last, item, repeat) as place,
        count(score) over model_asks as of_counted
    from {{ first_turns(ref('rubric_scores')) }}
    where replaced is not true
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
        min(score) as min,
        max(score) as max,
        max(out_of) as out_of,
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
        totals.*, score.value as mean, score.low, score.high, score.rank_best, score.rank_worst, score.tied_with,
        met.low as headline_low, met.high as headline_high,
        {{ retired('totals') }} as retired,
        {{ board_of('totals') }} as board
    from totals
    left join {{ estimates_of('score') }} as score using (study, edition, route, condition, model)
    left join {{ estimates_of('headline') }} as met using (study, edition, route, condition, model)
),

gains as (
    select study, edition, route, condition, model, difference, low, high, verdict
    from {{ ref('comparisons') }}
    where "between" = 'conditions' and other_condition = '' and split_by = '' and turn = 1
)

select
    study, edition, route, condition, model, rank_best as rank, mean, min, max, out_of,
    case when list_contains(string_split(tied_with, '|'), lag(model) over ordered) then lag(model) over ordered end
        as tied_with_above,
    case when list_contains(string_split(tied_with, '|'), lead(model) over ordered) then lead(model) over ordered end
        as tied_with_below,
    gains.difference as delta, gains.verdict as change,
    asks, replies, scored, unscored, errors, unsent, counted,
    headline, headline_low, headline_high, facts_agreed, facts_voted, agreed_low, agreed_high,
    words, latency_s, typical_call, simulated, retired, board,
    row_number() over ordered as place,
    placed.low, placed.high, tied_with, gains.low as delta_low, gains.high as delta_high,
    half_price_replies, rank_best, rank_worst
from placed
left join gains using (study, edition, route, condition, model)
{{ join_share('rubric_agreement_intervals', 'agreed', ['edition', 'route', 'condition', 'model']) }}
window ordered as (
    partition by study, edition, board, condition
    order by rank_best is null, retired, round(mean, 9) desc nulls last, min desc, words nulls last, model
)
