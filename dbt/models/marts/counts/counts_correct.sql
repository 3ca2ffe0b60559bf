-- Grain: one row per edition, grid point, model and route, over the questions that have an answer key.
with questions as (
    select
        study, edition, point, model, route, item,
        count(*) filter (where answer = answer_key) as k,
        count(*) as n,
        count(*) filter (where answer = 'OTHER') as other,
        bool_or(simulated) as simulated
    from {{ ref('counts_replies') }}
    inner join {{ ref('counts_questions') }} using (study, item)
    where outcome = 'reply' and answer_key is not null
    group by study, edition, point, model, route, item
),

subjects as (
    select
        study, edition, point, model, route,
        count(*) as questions,
        sum(k)::bigint as correct,
        sum(n)::bigint as replies,
        sum(other)::bigint as other,
        bool_or(simulated) as simulated
    from questions
    group by study, edition, point, model, route
)

select
    study, edition, point, model, route, questions, correct, replies, other, correct / replies as accuracy,
    correct_low as low, correct_high as high, simulated
from subjects
{{ join_interval('correct', 'subjects', ['edition', 'point', 'model', 'route']) }}
