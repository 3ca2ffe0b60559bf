-- Grain: one row per study, question, model, route and calendar month.
with counts as (
    select
        study, item, model, route, date_trunc('month', day)::date as month,
        count(*) filter (where answer = 'YES') as yes,
        count(*) filter (where answer = 'NO') as "no",
        count(*) filter (where answer = 'OTHER') as other,
        count(*) filter (where outcome = 'error') as errors,
        count(*) filter (where outcome = 'unsent') as unsent,
        count(*) filter (where outcome = 'reply') as replies,
        bool_or(simulated) as simulated
    from {{ ref('stg_calls') }}
    where kind = 'ledger'
    group by study, item, model, route, month
)

select
    study, item, model, route, month, yes, "no", other, errors, unsent, replies,
    yes / nullif(replies, 0) as yes_share,
    {{ wilson_low('yes', 'replies') }} as yes_low,
    {{ wilson_high('yes', 'replies') }} as yes_high,
    simulated
from counts
