-- Grain: one row per study, model, route and version that replied.
with counts as (
    select
        study, model, route, model_id, served_model, min(first_day) as first_day, max(last_day) as last_day,
        {% for column in ['yes', 'no', 'other', 'replies', 'refused', 'cut_off', 'empty', 'unreadable'] -%}
        sum("{{ column }}")::bigint as "{{ column }}",
        {% endfor -%}
        bool_or(simulated) as simulated
    from {{ ref('ledger_version_totals') }}
    group by study, model, route, model_id, served_model
)

select
    study, model, route, model_id, served_model, first_day, last_day, yes, "no", other, replies,
    yes / replies as yes_share,
    version_yes_low as yes_low, version_yes_high as yes_high,
    simulated, refused, cut_off, empty, unreadable
from counts
{{ join_interval('version_yes', 'counts', ['model', 'route', 'model_id', 'served_model']) }}
