-- Grain: one row per study, question, model and route that has turned and is not yet confirmed.
select
    study, turned.item, model, route, turned.day as date, turned.usual, turned.towards, turned.replies, turned.differing,
    overview.simulated
from {{ source('facts', 'ledger_turn_log') }} as turned
inner join {{ ref('ledger_overview') }} as overview using (study, model, route)
