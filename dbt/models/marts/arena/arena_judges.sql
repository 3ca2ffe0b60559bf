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
        count(*) filter (where verdict = longer) as chose_longer,
        count(*) filter (where verdict != 'tie' and longer is not null) as unequal,
        bool_or(simulated) as simulated
    from {{ ref('arena_ballots') }}
    group by study, judge, route
)

select
    study, judge, route, asked, ballots, first, second, tie, decisive,
    -- Without ties, a judge that ignores position comes out at one half, however often it ties.
    first / nullif(decisive, 0) as first_share,
    first_low as low, first_high as high,
    case when low > 0.5 then 'first' when high < 0.5 then 'second' end as leans,
    simulated, chose_longer, unequal, chose_longer / nullif(unequal, 0) as longer_share, longer_low, longer_high,
    case when longer_low > 0.5 then 'longer' when longer_high < 0.5 then 'shorter' end as prefers
from counts
{{ join_interval('first', 'counts', ['judge', 'route']) }}
{{ join_interval('longer', 'counts', ['judge', 'route']) }}
