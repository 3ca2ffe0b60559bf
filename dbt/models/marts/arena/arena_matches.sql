-- Grain: one row per match.
with panels as (
    select
        study, match,
        count(verdict) as ballots,
        -- Points are halves, which floats add exactly in any order. Scores are not.
        sum(a_points) as a_borda,
        cast(sum(cast(a_score as decimal(9, 4))) as double) / nullif(count(a_score), 0) as a_score,
        cast(sum(cast(b_score as decimal(9, 4))) as double) / nullif(count(b_score), 0) as b_score
    from {{ ref('arena_ballots') }}
    group by study, match
),

simulated as (
    select study, match from {{ ref('arena_texts') }} where simulated
    union
    select study, match from {{ ref('arena_ballots') }} where simulated
)

select
    study, match, number, run, day, type, a, a_route, b, b_route, creator, question, opener, judges,
    status, winner, why,
    coalesce(ballots, 0) as ballots,
    2 - a_borda / ballots as a_rank,
    1 + a_borda / ballots as b_rank,
    a_borda,
    ballots - a_borda as b_borda,
    a_score, b_score,
    simulated.match is not null as simulated,
    imported
from {{ source('facts', 'arena_played') }}
left join panels using (study, match)
left join simulated using (study, match)
