-- Grain: one row per planned ask.
select
    calls.study, calls.edition, calls.run, calls.item, calls.model, calls.route, calls.repeat,
    coalesce(verdicts.verdict, calls.outcome) as verdict,
    verdicts.failure, verdicts.sandbox, calls.truncated, calls.latency_s, calls.output_tokens, calls.reasoning_tokens,
    calls.cost_usd, calls.simulated, calls.id as call, verdicts.execution, items.position,
    calls.answer, calls.replaced, calls.imported, nullif(calls.service, '') as service
from {{ ref('stg_calls') }} as calls
inner join {{ ref('stg_items') }} as items on items.study = calls.study and items.item = calls.item
left join {{ source('facts', 'code_verdicts') }} as verdicts on verdicts.call = calls.id
where calls.kind = 'code' and calls.role = 'answer'
