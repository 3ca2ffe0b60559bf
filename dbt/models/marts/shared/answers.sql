-- Grain: one row per planned answer of an undropped run.
-- A view, as it only picks columns from the largest table.
{{ config(materialized='view') }}

select
    study, run, day, edition, asked_at, item, model, route, condition, repeat, outcome,
    coalesce(spelt_answer, answer) as answer, answer as folded, text,
    truncated, refused, nullif(cause, '') as cause, served_model, latency_s,
    input_tokens, output_tokens, reasoning_tokens, cost_usd, cost_basis,
    simulated, nullif(source, '') as source, id as call, file, line, run_order,
    other_reason, read_from, read_by, coalesce(spelt_extracted, extracted) as extracted,
    nullif(service, '') as service, withheld,
    value, correct, host, turn
from {{ ref('stg_calls') }}
-- One join for both: under two, DuckDB 2.0.1 ignores a `limit` on this view.
left join (
    select
        study, day, call as id,
        max(value) filter (where measure = 'value') as value,
        max(value) filter (where measure = 'correct') = 1 as correct
    from {{ source('facts', 'measures') }}
    where measure in ('value', 'correct')
    group by study, day, call
) using (study, day, id)  -- with the day, a query for one day reads only its measures
{% for column in ['answer', 'extracted'] -%}
left join (
    select study, item, folded as {{ column }}, spelling as spelt_{{ column }} from {{ ref('stg_spellings') }}
) using (study, item, {{ column }})
{% endfor -%}
where role = 'answer'
