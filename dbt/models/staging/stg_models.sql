-- Grain: one row per study, model and route.
select
    study, model, route, api, model_id, maker, tier, knowledge_cutoff, succeeds, released, retired, answers, board,
    api = 'simulated' as simulated
from {{ source('facts', 'models') }}
