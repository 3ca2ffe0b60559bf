-- Grain: one row per edition, route, condition and model.
-- Scores are summed in millionths, and means compared by cross-multiplying, so that a gap of exactly 0.3 or 0.5 is inside.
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
        (sum(latency_s::decimal(18, 6)) filter (where status = 'scored'))::double
            / count(latency_s) filter (where status = 'scored') as latency_s,
        sum(headline::integer)::bigint as headline,
        sum(facts_agreed)::bigint as facts_agreed,
        sum(facts_voted)::bigint as facts_voted,
        max(call) filter (where place = (of_counted + 1) // 2) as typical_call,
        bool_or(simulated) as simulated
    from asks
    group by study, edition, route, condition, model
),

compared as (
    select
        totals.*,
        {{ retired('totals') }} as retired,
        scales.out_of,
        round(scales.tied_within * 1000000)::hugeint as tied_within,
        round(scales.flat_within * 1000000)::hugeint * totals.counted * base.counted as flat_gain,
        totals.total * base.counted - base.total * totals.counted as gain,
        totals.counted::hugeint * base.counted * 1000000 as gain_unit
    from totals
    join {{ source('facts', 'rubric_scales') }} as scales on scales.study = totals.study
    left join totals as base
        on base.study = totals.study and base.edition = totals.edition and base.route = totals.route
        and base.model = totals.model and base.condition = '' and totals.condition <> ''
),

ranked as (
    select
        *,
        case when counted > 0 and not retired
            then rank() over (board order by mean desc nulls last, min desc, words nulls last)
        end as rank
    from compared
    window board as (partition by study, edition, route, condition, retired)
),

neighbours as (
    select
        *,
        coalesce(
            not retired
            and lag(total) over board * counted - total * lag(counted) over board
                <= tied_within * counted * lag(counted) over board
            and lag(min) over board <= max and min <= lag(max) over board,
            false
        ) as tied_above
    from ranked
    window board as (partition by study, edition, route, condition, retired order by rank nulls last, model)
)

select
    study, edition, route, condition, model, rank, mean, min, max, out_of,
    case when tied_above then lag(model) over board end as tied_with_above,
    case when lead(tied_above) over board then lead(model) over board end as tied_with_below,
    gain::double / gain_unit::double as delta,
    case when abs(gain) <= flat_gain then 'flat' when gain > 0 then 'up' when gain < 0 then 'down' end as change,
    asks, replies, scored, unscored, errors, unsent, counted,
    headline,
    {{ wilson_low('headline', 'counted') }} as headline_low,
    {{ wilson_high('headline', 'counted') }} as headline_high,
    facts_agreed, facts_voted,
    {{ wilson_low('facts_agreed', 'facts_voted') }} as agreed_low,
    {{ wilson_high('facts_agreed', 'facts_voted') }} as agreed_high,
    words, latency_s, typical_call, simulated, retired
from neighbours
window board as (partition by study, edition, route, condition, retired order by rank nulls last, model)
