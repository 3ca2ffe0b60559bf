-- Grain: one row per study, model, route, condition, turn, group of questions and pair of hosts that share a question.
{{ config(materialized='view') }}

select * from {{ source('facts', 'host_compared') }}
inner join {{ simulated_subjects() }} using (study, model, route)
