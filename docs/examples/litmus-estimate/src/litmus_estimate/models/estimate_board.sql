-- Grain: one row per study, edition, model and route.
select
    calls.study, edition, model, route,
    count(*) filter (where close) as close, count(*) as replies, bool_or(simulated) as simulated
from {{ ref('stg_calls') }} as calls
inner join {{ source('facts', 'estimate_guesses') }} as guesses on guesses.call = calls.id
group by all
