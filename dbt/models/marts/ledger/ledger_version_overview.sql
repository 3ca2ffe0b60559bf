-- Grain: one row per study, model, route and version that replied.
with counts as (
    select
        study, model, route, model_id, served_model, settings, min(first_day) as first_day, max(last_day) as last_day,
        {% for column in ['yes', 'no', 'other', 'replies', 'refused', 'cut_off', 'empty', 'unreadable'] -%}
        sum("{{ column }}")::bigint as "{{ column }}",
        {% endfor -%}
        bool_or(simulated) as simulated
    from {{ ref('ledger_version_totals') }}
    where not replaced
    group by study, model, route, model_id, served_model, settings
)

select
    study, model, route, model_id, counts.served_model, first_day, last_day, yes, "no", other, replies,
    yes_share, yes_low, yes_high, simulated, refused, cut_off, empty, unreadable, settings
from counts
inner join (
    select study, model, route, model_id, served_model, settings, value as yes_share, low as yes_low, high as yes_high
    from {{ ref('stg_estimates') }}
    where measure = 'yes' and split_by = ''
) as estimates using (study, model, route, model_id, settings)
where estimates.served_model = coalesce(counts.served_model, '')
