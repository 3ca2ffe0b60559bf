-- Grain: one row per study, model, route, role and basis. Roles keep judging apart from answering.
select
    study, model, route, role, cost_basis,
    sum(calls)::bigint as calls,
    sum(cost_usd)::double as cost_usd,
    sum(input_tokens)::bigint as input_tokens,
    sum(output_tokens)::bigint as output_tokens,
    bool_or(simulated) as simulated,
    sum(half_price)::bigint as half_price_calls
from {{ ref('stg_tallies') }}
where not dropped and role <> 'execution' and (outcome <> 'unsent' or has_cost)
group by study, model, route, role, cost_basis
