-- Grain: one row per study, model and route.
with sums as (
    select
        study, model, route,
        {% for column in ['yes', 'no', 'other', 'errors', 'unsent', 'replies', 'compared', 'drifts',
            'refused', 'cut_off', 'empty', 'unreadable'] -%}
        sum("{{ column }}")::bigint as "{{ column }}",
        {% endfor -%}
        bool_or(simulated) as simulated
    from {{ ref('ledger_timeline') }}
    group by study, model, route
)

select
    study, model, route, yes, "no", other, errors, unsent, replies,
    case when versions = 1 then value end as yes_share,
    case when versions = 1 then low end as yes_low,
    case when versions = 1 then high end as yes_high,
    compared, drifts,
    drift_share, drift_low, drift_high,
    simulated,
    {{ retired('sums') }} as retired,
    refused, cut_off, empty, unreadable, coalesce(versions, 0) as versions
from sums
left join (
    select study, model, route, count(*) as versions from {{ ref('ledger_version_overview') }} group by all
) using (study, model, route)
left join {{ estimates_of('yes') }} using (study, model, route)
left join {{ source('facts', 'ledger_drift_rates') }} using (study, model, route)
