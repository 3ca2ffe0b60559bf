-- Grain: one row per study, edition, day, model, route and host.
select
    study, edition, day, model, route, host, count(*) as replies,
    (sum(count(*)) over (partition by study, edition, day, model, route))::bigint as out_of,
    count(*) / sum(count(*)) over (partition by study, edition, day, model, route) as share,
    bool_or(simulated) as simulated
from {{ ref('stg_calls') }}
where role = 'answer' and outcome = 'reply' and host is not null and not replaced
group by study, edition, day, model, route, host
