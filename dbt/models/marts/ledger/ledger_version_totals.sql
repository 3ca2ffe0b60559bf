-- Grain: one row per study, question, model, route and version that replied.
with counts as (
    select
        study, item, model, route, model_id, served_model, settings, replaced,
        min(first_day) as first_day, max(last_day) as last_day,
        {{ ledger_counts() }}
    from {{ ref('stg_ledger_tallies') }}
    where outcome = 'reply'
    group by study, item, model, route, model_id, served_model, settings, replaced
)

select
    study, item, model, route, model_id, served_model, first_day, last_day, yes, "no", other, replies,
    yes / replies as yes_share,
    {{ in_spells('yes', 'yes', 'replies') }},
    simulated, refused, cut_off, empty, unreadable, settings, replaced
from counts
{{ join_worth() }}
