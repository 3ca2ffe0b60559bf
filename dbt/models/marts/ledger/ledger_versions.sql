-- Grain: one row per study and entry of its version log.
select
    study, versions.position, versions.day as date, model, route,
    versions.change, versions.model_id, versions.served_model, versions.previous,
    versions.maker, versions.knowledge_cutoff, versions.run, overview.simulated, versions.paired, versions.p_value
from {{ source('facts', 'ledger_version_log') }} as versions
inner join {{ ref('ledger_overview') }} as overview using (study, model, route)
