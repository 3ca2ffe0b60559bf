-- Grain: one row per planned ask of a judge.
select
    votes.study, scores.edition, scores.route, scores.condition, scores.item, scores.model, scores.repeat,
    votes.judge, votes.panel, votes.status, calls.answer as fields, votes.own,
    scores.run, votes.call, votes.vote, calls.simulated or scores.simulated as simulated, scores.replaced
from {{ source('facts', 'rubric_cast_votes') }} as votes
join {{ ref('rubric_scores') }} as scores on scores.study = votes.study and scores.call = votes.call
join {{ ref('stg_calls') }} as calls on calls.study = votes.study and calls.id = votes.vote
