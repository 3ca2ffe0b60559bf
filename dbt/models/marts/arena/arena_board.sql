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
),

ratings as (
    select *, {{ retired('rated') }} as retired from {{ source('facts', 'arena_ratings') }} as rated
),

-- Models that the data cannot separate share a rank: only those wholly above count.
ranked as (
    select own.* exclude (retired), case when not own.retired then 1 + (
        select count(*) from ratings as above
        where own.study = above.study and own.pool = above.pool and own.rating_high < above.rating_low
            and not above.retired
    ) end as rank
    from ratings as own
)

select
    study, model, route, rank, rating, rating_low, rating_high, pool,
    matches, wins, draws, losses, void, pending, discussions, ballot_points, ballots,
    ballot_points / nullif(ballots, 0) as ballot_share,
    {{ wilson_low('ballot_points', 'ballots') }} as ballot_low,
    {{ wilson_high('ballot_points', 'ballots') }} as ballot_high,
    simulated,
    {{ retired('totals') }} as retired
from totals
left join ranked using (study, model, route)
