-- Grain: one row per judge and route.
with counts as (
    select
        study, judge, judge as model, route,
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
    case when longer_low > 0.5 then 'longer' when longer_high < 0.5 then 'shorter' end as prefers,
    coalesce(chose_own_maker, 0) as chose_own_maker, coalesce(own_maker_ballots, 0) as own_maker_ballots,
    leanings.chose_own_maker / leanings.own_maker_ballots as own_maker_share, own_maker_low, own_maker_high,
    own_maker_lead, own_maker_lead_low, own_maker_lead_high,
    case when own_maker_lead_low > 0 then 'own maker' when own_maker_lead_high < 0 then 'other makers' end as favours
from counts
left join {{ source('facts', 'arena_maker_leanings') }} as leanings using (study, judge, route)
{{ join_share('arena_ballot_shares', 'first', ['model', 'route']) }}
{{ join_share('arena_ballot_shares', 'longer', ['model', 'route']) }}
