-- Grain: one row per study, month, question, model, route, version and sort of result.
{{ config(materialized='by_month') }}

select
    date_trunc('month', day)::date as month,
    study, item, model, route, model_id, served_model, settings, replaced, outcome, answer, other_reason, simulated,
    count(*) as calls,
    min(day) as first_day,
    max(day) as last_day,
    bit_or(1::bigint << (day(day) - 1)) as days
from {{ ref('stg_calls') }}
where kind = 'ledger' and role = 'answer'
group by all
