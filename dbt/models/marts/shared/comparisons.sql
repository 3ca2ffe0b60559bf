-- Grain: one row per study and pair of estimates that is compared.
with rehearsed as (
    select distinct study, edition, model, route from {{ ref('estimates') }} where simulated
)

select
    study, edition, "between", model, route, condition, other_model, other_route, other_condition,
    difference, low, high, p_value, verdict, separated,
    (study, edition, model, route) in (from rehearsed)
        or (study, other_edition, other_model, other_route) in (from rehearsed) as simulated,
    measure, questions, value, other_value, split_by, split_value, other_edition, turn, other_turn
from {{ source('facts', 'compared') }}
