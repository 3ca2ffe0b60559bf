-- Grain: one row per ballot that was asked for, valid or not.
select
    votes.study,
    votes.match,
    played.number,
    votes.call,
    calls.run,
    calls.model as judge,
    calls.route,
    votes.first,
    votes.second,
    calls.outcome,
    votes.verdict,
    votes.a_points,
    votes.a_score,
    votes.b_score,
    votes.reason,
    calls.simulated,
    calls.imported,
    votes.longer
from {{ source('facts', 'arena_votes') }} as votes
inner join {{ source('facts', 'arena_played') }} as played using (study, match)
inner join {{ ref('stg_calls') }} as calls on votes.study = calls.study and votes.call = calls.id
