-- Grain: one row per run, dropped ones too.
with outcomes as (
    select
        run,
        sum(calls)::bigint as planned,
        {{ tallied("outcome = 'reply'") }} as replies,
        {{ tallied("outcome = 'error'") }} as errors,
        {{ tallied("outcome = 'unsent'") }} as unsent,
        sum(resent)::bigint as resent,
        sum(blocked) as blocked, -- the turns after an error, which no run could have sent
        sum(cost_usd)::double as cost_usd,
        {{ tallied("outcome = 'reply' and role <> 'execution' and not has_cost") }} as calls_without_usd,
        bool_or(simulated) as simulated
    from {{ ref('stg_tallies') }}
    group by run
)

select
    runs.study, runs.run, runs.day, runs.cadence, runs.edition, runs.opened_at,
    case when runs.dropped then 'dropped' when outcomes.unsent > blocked then 'incomplete' else 'complete' end as state,
    coalesce(outcomes.planned, 0) as planned,
    coalesce(outcomes.replies, 0) as replies,
    coalesce(outcomes.errors, 0) as errors,
    coalesce(outcomes.unsent, 0) as unsent,
    coalesce(outcomes.resent, 0) as resent,
    outcomes.cost_usd,
    coalesce(outcomes.calls_without_usd, 0) as calls_without_usd,
    coalesce(outcomes.simulated, false) as simulated,
    nullif(runs.source, '') as source,
    runs.dropped_reason, runs.seed, runs.config, runs.run_order
from {{ ref('stg_runs') }} as runs
left join outcomes on outcomes.run = runs.run
