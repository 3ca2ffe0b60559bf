-- Grain: one row per run, dropped ones too, and per model, route, role and sort of result.
{{ config(materialized='by_month') }}

select
    date_trunc('month', calls.day)::date as month,
    calls.study, runs.kind, calls.run, calls.day, runs.edition, runs.dropped, model, route, role, outcome,
    case when role = 'answer' then answer end as answer,
    other_reason, cost_basis, calls.replaced,
    cost_usd is not null as has_cost,
    api = 'simulated' as simulated,
    count(*) as calls,
    count(*) filter (where resent) as resent,
    count(*) filter (where blocked) as blocked,
    count(extracted) as extracted,
    count(*) filter (where service <> '') as half_price,
    sum({{ usd('cost_usd') }}) as cost_usd,
    sum(input_tokens) as input_tokens,
    sum(output_tokens) as output_tokens
from {{ source('facts', 'calls') }} as calls
inner join {{ ref('stg_runs') }} as runs on runs.run = calls.run
group by all
