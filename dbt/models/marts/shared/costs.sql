-- Grain: one row per study, model, route, role and basis. Roles keep judging apart from answering.
select
    study, model, route, role, cost_basis,
    count(*) as calls,
    {{ usd_sum('cost_usd') }} as cost_usd,
    sum(input_tokens)::bigint as input_tokens,
    sum(output_tokens)::bigint as output_tokens,
    bool_or(simulated) as simulated
from {{ ref('stg_calls') }}
where role <> 'execution' and (outcome <> 'unsent' or cost_usd is not null)
group by study, model, route, role, cost_basis
