-- Grain: one row per study, model, route and unusual day.
select
    study, model, route, unusual.day as date, unusual.questions, unusual.changed, unusual.outcome, unusual.before_from,
    unusual.p_value, unusual.key, overview.simulated
from {{ source('facts', 'ledger_unusual_log') }} as unusual
inner join {{ ref('ledger_overview') }} as overview using (study, model, route)
