-- Grain: one row per study, edition, model, route and k.
with draws as (
    select study, edition, model, route, passed, solutions, simulated, unnest(range(1, solutions + 1)) as k
    from {{ ref('code_grid') }}
    where replaced is not true
),

chances as (
    select
        *,
        -- The chance that k of a task's solutions, drawn without replacement, are not all failures.
        1 - list_product(list_transform(
            range(k), lambda drawn: greatest(solutions - passed - drawn, 0) / (solutions - drawn)
        )) as chance
    from draws
)

select
    study, edition, model, route, k,
    count(*) as tasks,
    sum(chance::decimal(30, 15))::double / count(*) as pass_rate,
    bool_or(simulated) as simulated
from chances
group by study, edition, model, route, k
