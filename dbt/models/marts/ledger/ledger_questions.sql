-- Grain: one row per study and question.
with answered as (
    select study, item, sum(replies)::bigint as replies, max(last_day) as last_reply
    from {{ ref('ledger_version_totals') }}
    group by study, item
),

asked as (
    select study, item, bool_or(simulated) as simulated from {{ ref('ledger_totals') }} group by study, item
),

latest as (
    select study, item, bool_or(disagrees) as disagree from {{ ref('ledger_latest') }} group by study, item
),

drifted as (
    select study, item, count(*) as drifts, max(date) as last_drift
    from {{ ref('ledger_drifts') }}
    group by study, item
)

select
    study, item, items.position, items.text, states.state, states.purpose, states.origin, items.reframes,
    states.streak, states.archived_on, states.reactivated_on, states.reactivated_by,
    coalesce(answered.replies, 0) as replies,
    answered.last_reply,
    coalesce(drifted.drifts, 0) as drifts,
    drifted.last_drift,
    coalesce(latest.disagree, false) as disagree,
    items.options, items.extra,
    coalesce(asked.simulated, false) as simulated,
    items.replaces
from {{ source('facts', 'ledger_states') }} as states
inner join {{ ref('stg_items') }} as items using (study, item)
left join answered using (study, item)
left join asked using (study, item)
left join latest using (study, item)
left join drifted using (study, item)
