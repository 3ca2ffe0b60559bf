-- Grain: one row per study, question, model and route.
with newest as (
    select
        study, item, model, route,
        arg_max({'answer': answer, 'day': day, 'run': run}, (day, run_order, repeat)) as reply
    from {{ ref('stg_calls') }}
    where kind = 'ledger' and outcome = 'reply'
    group by study, item, model, route
),

latest as (
    select
        study, item, model, route, totals.replies, totals.simulated,
        reply.answer as answer, reply.day as date, reply.run as run,
        case reply.answer when 'YES' then totals.yes when 'NO' then totals."no" else totals.other end as same
    from {{ ref('ledger_totals') }} as totals
    left join newest using (study, item, model, route)
)

select
    study, item, model, route, answer, date, run, same, replies,
    same / nullif(replies, 0) as same_share,
    {{ wilson_low('same', 'replies') }} as same_low,
    {{ wilson_high('same', 'replies') }} as same_high,
    simulated
from latest
