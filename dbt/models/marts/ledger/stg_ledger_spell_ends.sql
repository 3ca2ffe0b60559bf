-- Grain: one row per reply that begins or ends a spell of one answer, within its month.
-- Both sides of every drift are among them, and so is each model's latest reply to each question.
{{ config(materialized='by_month') }}

select
    month, study, item, model, route, day, run, run_order, repeat, id, answer, other_reason, model_id, served_model, simulated,
    settings, replaced
-- As a column, the month is filtered before the window and not after it.
from (select *, date_trunc('month', day)::date as month from {{ ref('stg_calls') }})
where kind = 'ledger' and role = 'answer' and outcome = 'reply'
window series as (partition by month, study, item, model, route order by day, run_order, repeat)
qualify answer is distinct from lag(answer) over series or answer is distinct from lead(answer) over series
