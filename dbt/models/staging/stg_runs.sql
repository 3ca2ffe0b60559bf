-- Grain: one row per run, dropped ones too.
select
    study, kind, run, day, run_order, opened_at, cadence, edition, seed, config, source, dropped_reason,
    source <> '' as imported,
    dropped_reason is not null as dropped
from {{ source('facts', 'runs') }}
