-- Grain: one row per edition, index, model, route and grid point at which each of the index's questions has a reply.
with flawed as (
    select
        study, edition, "index", model, route, point as condition,
        count(*) filter (where answer = 'OTHER') as unanswered
    from {{ first_turns(ref('counts_replies')) }}
    inner join {{ source('facts', 'counts_index_questions') }} using (study, item)
    group by all
)

select
    study, edition, model, route, condition, "index", value, low, high, questions, replies, unanswered, extracted,
    simulated
from (select *, measure as "index" from {{ ref('estimates') }} where split_by = '' and turn = 1)
inner join flawed using (study, edition, "index", model, route, condition)
