-- Grain: one row per edition, index, model, route, grid point and repeat in which each of its questions has a reply.
-- A reply's value is scaled so that the mean over the questions is the index.
with answers as (
    select
        study, edition, measure as "index", model, route, condition, repeat, item,
        sum(value order by value) / count(*) as value, -- of the two orders, if both were asked
        bool_or(simulated) as simulated
    from {{ first_turns(ref('stg_measures')) }}
    group by all
),

sizes as (
    select study, "index", count(*) as questions
    from {{ source('facts', 'counts_index_questions') }}
    group by all
)

select
    study, edition, model, route, condition, "index", repeat,
    round(sum(value order by item) / questions, 12) as value,
    bool_or(simulated) as simulated
from answers
inner join sizes using (study, "index")
group by study, edition, model, route, condition, "index", repeat, questions
having count(*) = questions
