-- Grain: one row per valid vote and field.
select
    fields.study, edition, route, condition, item, model, repeat,
    judge, panel, field, value, words, is_list, with_rest, own, fields.call, fields.vote, simulated, replaced
from {{ source('facts', 'rubric_field_votes') }} as fields
join {{ ref('rubric_votes') }} as votes on votes.study = fields.study and votes.vote = fields.vote
