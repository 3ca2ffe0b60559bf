-- Grain: one row per study, question, model and route.
with counts as (
    select
        study, item, model, route,
        count(distinct (model_id, served_model, settings)) filter (where outcome = 'reply') as versions,
        {{ ledger_counts() }}
    from {{ ref('stg_ledger_tallies') }}
    group by study, item, model, route
)

select
    study, item, model, route, yes, "no", other, errors, unsent, replies,
    -- An outage says nothing about the model, so errors stay out of the denominator.
    case when versions = 1 then yes / replies end as yes_share,
    {{ in_spells('yes', 'yes', 'replies', 'versions = 1') }},
    simulated, refused, cut_off, empty, unreadable, versions
from counts
{{ join_worth() }}
