-- Grain: one row per edition, question, grid point, model, route and answer. Both option orders count together.
with answers as (
    select
        study, edition, item, point, model, route, answer, folded, value, correct,
        count(*) as count,
        count(*) filter (where is_extracted) as extracted
    from {{ first_turns(ref('counts_replies')) }}
    where outcome = 'reply'
    group by all
)

select
    study, edition, item, point, model, route, answer, count,
    -- OTHER is a reply and stays in the denominator. An error is not.
    replies,
    count / replies as share,
    {{ wilson_low('count', 'replies') }} as low,
    {{ wilson_high('count', 'replies') }} as high,
    errors,
    simulated,
    value, correct, answers.extracted, folded
from answers
inner join {{ ref('counts_totals') }} using (study, edition, item, point, model, route)
