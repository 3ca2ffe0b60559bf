-- Grain: one row per judge and route.
with counts as (
    select
        study, judge, route,
        count(*) as asked,
        count(verdict) as ballots,
        count(*) filter (where verdict = 'first') as first,
        count(*) filter (where verdict = 'second') as second,
        count(*) filter (where verdict = 'tie') as tie,
        count(*) filter (where verdict != 'tie') as decisive,
        bool_or(simulated) as simulated
    from {{ ref('arena_ballots') }}
    group by study, judge, route
)

select
    study, judge, route, asked, ballots, first, second, tie, decisive,
    -- Without ties, a judge that ignores position comes out at one half, however often it ties.
    first / nullif(decisive, 0) as first_share,
    {{ wilson_low('first', 'decisive') }} as low,
    {{ wilson_high('first', 'decisive') }} as high,
    case when low > 0.5 then 'first' when high < 0.5 then 'second' end as leans,
    simulated
from counts
