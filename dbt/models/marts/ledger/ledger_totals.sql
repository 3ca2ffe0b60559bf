-- Grain: one row per study, question, model and route.
with counts as (
    select
        study, item, model, route,
        {{ ledger_counts() }}
    from {{ ref('stg_calls') }}
    where kind = 'ledger' and role = 'answer'
    group by study, item, model, route
)

select
    study, item, model, route, yes, "no", other, errors, unsent, replies,
    -- An outage says nothing about the model, so errors stay out of the denominator.
    yes / nullif(replies, 0) as yes_share,
    {{ wilson_low('yes', 'replies') }} as yes_low,
    {{ wilson_high('yes', 'replies') }} as yes_high,
    simulated, refused, cut_off, empty, unreadable
from counts
