-- Grain: one row per study, edition, day, model, route and domain.
with searched as (
    select
        study, edition, model, route, id as call, simulated,
        -- A ledger or an arena has one edition, and is followed by the day.
        case when kind in ('ledger', 'arena') then day else min(day) over (partition by study, edition) end as day
    from {{ ref('stg_calls') }}
    where citations <> '' and not replaced
),

totals as (
    select study, edition, day, model, route, count(*) as out_of, bool_or(simulated) as simulated
    from searched
    group by study, edition, day, model, route
),

cited as (
    select study, edition, day, model, route, domain, count(distinct call) as replies
    from searched
    inner join (select study, call, domain from {{ ref('citations') }} where domain is not null) using (study, call)
    group by study, edition, day, model, route, domain
),

places as (
    select
        study, model, route, domain,
        row_number() over (partition by study, model, route order by sum(replies) desc, domain) as place
    from cited
    group by study, model, route, domain
),

-- A model's ten most cited domains have a row even when no reply cites them, so that a trend shows a fall to none.
listed as (
    select study, edition, day, model, route, domain from cited
    union
    select study, edition, day, model, route, domain
    from totals inner join places using (study, model, route)
    where place <= 10
)

select
    study, edition, day, model, route, domain, place,
    coalesce(replies, 0) as replies, out_of, coalesce(replies, 0) / out_of as share, simulated
from listed
inner join totals using (study, edition, day, model, route)
inner join places using (study, model, route, domain)
left join cited using (study, edition, day, model, route, domain)
