-- Grain: one row per study, edition, model and route.
with tasks as (
    select
        study, edition, model, route,
        count(*) filter (where grid.passed > 0) as passed,
        -- An outage, or a solution that has not been run yet, says nothing about the model.
        count(*) filter (where grid.solutions > 0) as tasks,
        max(grid.solutions) as k,
        sum(grid.passed)::bigint as solutions_passed,
        sum(grid.solutions)::bigint as solutions,
        sum(grid.pending)::bigint as pending,
        sum(grid.errors)::bigint as errors,
        sum(grid.unsent)::bigint as unsent,
        bool_or(grid.simulated) as simulated
    from {{ ref('code_grid') }} as grid
    where replaced is not true
    group by study, edition, model, route
),

effort as (
    select
        study, edition, model, route,
        {{ usd_sum(full_price_usd()) }} as cost_usd,
        count(*) filter (where replied) as replies,
        count(*) filter (where answer = 'CODE') as well_formed,
        count(*) filter (where replied and cost_usd is null) as replies_without_usd,
        count(*) filter (where replied and truncated) as cut_off,
        median(latency_s) filter (where replied and service is null) as latency_s,
        count(service) filter (where replied) as half_price_replies,
        avg(output_tokens) filter (where replied) as output_tokens,
        avg(reasoning_tokens) filter (where replied) as reasoning_tokens
    from (select *, verdict not in ('error', 'unsent') as replied from {{ ref('code_solutions') }} where replaced is not true)
    group by study, edition, model, route
),

measured as (
    select
        *,
        {{ retired('tasks') }} as retired,
        {{ board_of('tasks') }} as board,
        value as pass_rate,
        -- Part of a cost would pass for a low one.
        case when replies_without_usd = 0 then 1000 * cost_usd / nullif(replies, 0) end as usd_per_1000
    from tasks
    inner join effort using (study, edition, model, route)
    left join {{ estimates_of('passed') }} using (study, edition, model, route)
)

select
    study, edition, model, route,
    rank_best as rank, passed, tasks, k, pass_rate, low, high,
    solutions_passed, solutions, low as solutions_low, high as solutions_high,
    replies, well_formed, pending, errors, unsent, cut_off, usd_per_1000, replies_without_usd,
    usd_per_1000 is not null and rank_best is not null and not exists (
        select 1 from measured as other
        where other.study = measured.study and other.edition = measured.edition and other.rank_best is not null
            and other.board = measured.board
            and other.usd_per_1000 <= measured.usd_per_1000 and other.pass_rate >= measured.pass_rate
            and (other.usd_per_1000 < measured.usd_per_1000 or other.pass_rate > measured.pass_rate)
    ) as on_usd_frontier,
    latency_s, output_tokens, reasoning_tokens, simulated, retired, board, tied_with,
    half_price_replies, rank_best, rank_worst
from measured
