-- Grain: one row per study, reframing question, and model and route that was asked both wordings.
select
    items.study, items.item, items.reframes, reframed.model, reframed.route,
    original.answer as original_answer,
    reframed.answer as reframed_answer,
    case when original.answer is not null and reframed.answer is not null then reframed.flipped end as flipped,
    original.usual as original_usual,
    reframed.usual as reframed_usual,
    original.date as original_date,
    reframed.date as reframed_date,
    original.run as original_run,
    reframed.run as reframed_run,
    original.simulated or reframed.simulated as simulated
from {{ ref('stg_items') }} as items
inner join {{ ref('ledger_latest') }} as reframed
    on reframed.study = items.study and reframed.item = items.item
inner join {{ ref('ledger_latest') }} as original
    on original.study = items.study and original.item = items.reframes
    and original.model = reframed.model and original.route = reframed.route
