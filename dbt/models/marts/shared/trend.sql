-- Grain: one row per estimate of a study that has `every`, or has been asked again.
{{ config(materialized='view') }}

select
    study, edition, editions.day, measure, model, route, condition, split_by, split_value, value, low, high,
    turn, questions, replies, total, editions.break_reason, simulated
from {{ ref('estimates') }}
inner join {{ source('facts', 'editions') }} as editions using (study, edition)
