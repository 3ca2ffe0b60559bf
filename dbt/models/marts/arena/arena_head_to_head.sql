-- Grain: one row per model and opponent, each with its route. Every match is here twice, once from each side.
with sides as (
    select *, a as model, a_route as route, b as opponent, b_route as opponent_route, a_borda as points
    from {{ ref('arena_matches') }}
    union all
    select *, b as model, b_route as route, a as opponent, a_route as opponent_route, b_borda as points
    from {{ ref('arena_matches') }}
),

pairs as (
    select
        study, model, route, opponent, opponent_route,
        count(*) filter (where status in ('won', 'draw')) as matches,
        count(*) filter (where winner = model) as wins,
        count(*) filter (where status = 'draw') as draws,
        count(*) filter (where winner = opponent) as losses,
        count(*) filter (where status = 'void') as void,
        count(*) filter (where status = 'pending') as pending,
        count(*) filter (where status in ('won', 'draw') and type = 'discussion') as discussions,
        coalesce(sum(points) filter (where status in ('won', 'draw')), 0) as ballot_points,
        cast(coalesce(sum(ballots) filter (where status in ('won', 'draw')), 0) as bigint) as ballots,
        bool_or(simulated) as simulated
    from sides
    group by study, model, route, opponent, opponent_route
)

select
    study, model, route, opponent, opponent_route, matches, wins, draws, losses, void, pending, discussions,
    (wins + draws / 2) / nullif(matches, 0) as match_share,
    ballot_points, ballots, simulated
from pairs
