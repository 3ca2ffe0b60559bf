-- Grain: one row per reply and field or fact. An unscored reply has only its facts.
select
    decisions.study, edition, route, condition, item, model, repeat,
    position, field, value, decisions.words, decided_by, agreed, votes, panel, decisions.call, simulated, replaced
from {{ source('facts', 'rubric_decisions') }} as decisions
join {{ ref('rubric_scores') }} as scores on scores.study = decisions.study and scores.call = decisions.call
