-- Grain: one row per study and entry of its version log.
select
    study, versions.position, versions.day as date, model, route,
    versions.change, versions.model_id, versions.served_model, versions.previous,
    versions.maker, versions.knowledge_cutoff, versions.run, coalesce(overview.simulated, false) as simulated, versions.paired, versions.p_value,
    versions.settings
from {{ source('facts', 'ledger_version_log') }} as versions
left join {{ ref('ledger_overview') }} as overview using (study, model, route)
