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
    valued.value, marked.value = 1 as correct, host, turn
from {{ ref('stg_calls') }}
{% for name, measure in [('valued', 'value'), ('marked', 'correct')] -%}
left join (
    select study, call as id, value from {{ source('facts', 'measures') }} where measure = '{{ measure }}'
) as {{ name }} using (study, id)
{% endfor -%}
{% for column in ['answer', 'extracted'] -%}
left join (
    select study, item, folded as {{ column }}, spelling as spelt_{{ column }} from {{ ref('stg_spellings') }}
) using (study, item, {{ column }})
{% endfor -%}
where role = 'answer'
