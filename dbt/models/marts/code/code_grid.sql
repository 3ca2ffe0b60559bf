-- Grain: one row per study, edition, task, model and route.
select
    study, edition, item, model, route,
    count(*) filter (where verdict = 'pass') as passed,
    count(*) filter (where verdict in ('pass', 'fail')) as solutions,
    count(*) filter (where verdict = 'pending') as pending,
    count(*) filter (where verdict = 'error') as errors,
    count(*) filter (where verdict = 'unsent') as unsent,
    bool_or(simulated) as simulated,
    min(position) as position,
    bool_or(replaced) as replaced
from {{ ref('code_solutions') }}
group by study, edition, item, model, route
