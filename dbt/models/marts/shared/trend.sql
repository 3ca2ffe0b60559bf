-- Grain: one row per estimate of a study that has `every` or has been asked again, and per day of a ledger or an arena.
{{ config(materialized='view') }}

select
    study, edition, editions.day, measure, model, route, condition, split_by, split_value, value, low, high,
    turn, questions, replies, total, editions.break_reason, simulated, extracted
from {{ ref('estimates') }}
inner join {{ source('facts', 'editions') }} as editions using (study, edition)
union all by name
select *, 1 as edition, '' as condition, 1 as turn, 0 as extracted
from {{ source('facts', 'daily_estimates') }}
inner join {{ simulated_subjects() }} using (study, model, route)
