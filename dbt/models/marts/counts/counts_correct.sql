-- Grain: one row per edition, grid point, model and route, over the questions that have an answer key.
with flawed as (
    select
        study, edition, point, model, route,
        count(*) filter (where answer = 'OTHER') as other
    from {{ first_turns(ref('counts_replies')) }}
    where correct is not null and not replaced
    group by all
),

estimates as (
    select *, condition as point from {{ ref('estimates') }} where measure = 'correct' and split_by = '' and turn = 1
)

select
    study, edition, point, model, route, questions, total::bigint as correct, replies, other, value as accuracy,
    low, high, simulated, extracted
from estimates
inner join flawed using (study, edition, point, model, route)
