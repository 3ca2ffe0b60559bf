-- Grain: one row per study, day, model and route.
with counts as (
    select
        study, day as date, model, route,
        {{ ledger_counts() }}
    from {{ ref('stg_tallies') }}
    where kind = 'ledger' and role = 'answer' and not dropped and replaced is not true
    group by study, date, model, route
),

first_days as (
    select study, model, route, min(first_day) as date
    from {{ ref('stg_ledger_tallies') }}
    where outcome = 'reply' and replaced is not true
    group by study, item, model, route
),

firsts as (
    select study, date, model, route, count(*) as firsts from first_days group by study, date, model, route
),

drifted as (
    select study, date, model, route, count(*) as drifts
    from {{ ref('ledger_drifts') }}
    where replaced is not true
    group by study, date, model, route
),

days as (
    select
        study, date, model, route, yes, "no", other, errors, unsent, replies, simulated,
        refused, cut_off, empty, unreadable,
        -- A model's first reply to a question has nothing to drift from.
        replies - coalesce(firsts.firsts, 0) as compared,
        coalesce(drifted.drifts, 0) as drifts
    from counts
    left join firsts using (study, date, model, route)
    left join drifted using (study, date, model, route)
)

select
    study, date, model, route, yes, "no", other, errors, unsent, replies, compared, drifts,
    drifts / nullif(compared, 0) as drift_share,
    {{ wilson_low('drifts', 'compared') }} as drift_low,
    {{ wilson_high('drifts', 'compared') }} as drift_high,
    simulated, refused, cut_off, empty, unreadable
from days
