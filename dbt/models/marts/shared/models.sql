-- Grain: one row per study, model and route.
with outcomes as (
    select
        study, model, route,
        {{ tallied("outcome = 'reply'") }} as replies,
        {{ tallied("outcome = 'error'") }} as errors,
        {{ tallied("outcome = 'unsent'") }} as unsent,
        min(day) filter (where outcome = 'reply') as first_day,
        max(day) filter (where outcome = 'reply') as last_day,
        bool_or(simulated) as simulated
    from {{ ref('stg_tallies') }}
    where not dropped and role <> 'execution'
    group by study, model, route
)

select
    study, model, route, models.api, models.model_id, models.maker, models.tier, models.knowledge_cutoff,
    coalesce(outcomes.replies, 0) as replies,
    coalesce(outcomes.errors, 0) as errors,
    coalesce(outcomes.unsent, 0) as unsent,
    outcomes.first_day, outcomes.last_day,
    coalesce(outcomes.simulated, false) or models.simulated as simulated,
    models.retired, models.succeeds, models.released
from {{ ref('stg_models') }} as models
left join outcomes using (study, model, route)
