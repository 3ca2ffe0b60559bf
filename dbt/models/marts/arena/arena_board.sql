-- Grain: one row per model and route that has been in a match.
with totals as (
    select
        study, model, route,
        {% for column in ['matches', 'wins', 'draws', 'losses', 'void', 'pending', 'discussions', 'ballots'] %}
            cast(sum({{ column }}) as bigint) as {{ column }},
        {% endfor %}
        sum(ballot_points) as ballot_points,
        bool_or(simulated) as simulated
    from {{ ref('arena_head_to_head') }}
    group by study, model, route
)

select
    study, model, route, rank_best as rank, rating, rating_low, rating_high, pool,
    matches, wins, draws, losses, void, pending, discussions, ballot_points, ballots,
    ballot_points / nullif(ballots, 0) as ballot_share,
    ballot_low, ballot_high,
    simulated,
    {{ retired('totals') }} as retired,
    tied_with, rank_best, rank_worst
from totals
left join {{ source('facts', 'arena_ratings') }} using (study, model, route)
left join {{ estimates_of('won') }} using (study, model, route)
{{ join_share('arena_ballot_shares', 'ballot', ['model', 'route']) }}
