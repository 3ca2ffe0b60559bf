-- Grain: one row per planned slot of an undropped run.
select
    calls.*,
    runs.kind, runs.edition, runs.cadence, runs.run_order,
    calls.api = 'simulated' as simulated,
    calls.source <> '' as imported
from {{ source('facts', 'calls') }} as calls
inner join {{ ref('stg_runs') }} as runs on runs.run = calls.run
where not runs.dropped
