-- Grain: one row per call that wrote or translated a part of a match.
select
    said.study,
    said.match,
    played.number,
    said.position,
    case when calls.role = 'translation' then calls.condition else '' end as language,
    said.call,
    calls.run,
    calls.role,
    calls.model,
    calls.outcome,
    calls.truncated,
    calls.refused,
    calls.simulated
from {{ source('facts', 'arena_said') }} as said
inner join {{ source('facts', 'arena_played') }} as played using (study, match)
inner join {{ ref('stg_calls') }} as calls on said.study = calls.study and said.call = calls.id
