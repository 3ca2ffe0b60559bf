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
    yes / nullif(replies, 0) as yes_share,
    {{ wilson_low('yes', 'replies') }} as yes_low,
    {{ wilson_high('yes', 'replies') }} as yes_high,
    compared, drifts,
    drifts / nullif(compared, 0) as drift_share,
    {{ wilson_low('drifts', 'compared') }} as drift_low,
    {{ wilson_high('drifts', 'compared') }} as drift_high,
    simulated,
    {{ retired('sums') }} as retired,
    refused, cut_off, empty, unreadable
from sums
