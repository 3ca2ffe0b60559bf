-- Grain: one row per reply and measure, in undropped runs. A replaced question's are left out.
select
    study, measures.run, coalesce(runs.edition, 1) as edition, measures.day, call, model, route,
    model_id, served_model, settings, host, condition, turn, item, repeat, measure, value, simulated
from {{ source('facts', 'measures') }} as measures
left join {{ ref('stg_runs') }} as runs using (study, run)
where runs.dropped is not true and not replaced
