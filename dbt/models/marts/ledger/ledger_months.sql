-- Grain: one row per study, question, model, route and calendar month.
with counts as (
    select
        study, item, model, route, date_trunc('month', day)::date as month,
        {{ ledger_counts() }}
    from {{ ref('stg_calls') }}
    where kind = 'ledger' and role = 'answer'
    group by study, item, model, route, month
)

select
    study, item, model, route, month, yes, "no", other, errors, unsent, replies,
    yes / nullif(replies, 0) as yes_share,
    {{ wilson_low('yes', 'replies') }} as yes_low,
    {{ wilson_high('yes', 'replies') }} as yes_high,
    simulated, refused, cut_off, empty, unreadable
from counts
