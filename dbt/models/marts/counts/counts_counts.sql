-- Grain: one row per edition, question, grid point, model, route and answer. Both option orders count together.
with answers as (
    select study, edition, item, point, model, route, answer, count(*) as count
    from {{ ref('counts_replies') }}
    where outcome = 'reply'
    group by study, edition, item, point, model, route, answer
)

select
    study, edition, item, point, model, route, answer, count,
    -- OTHER is a reply and stays in the denominator. An error is not.
    replies,
    count / replies as share,
    {{ wilson_low('count', 'replies') }} as low,
    {{ wilson_high('count', 'replies') }} as high,
    errors,
    simulated
from answers
inner join {{ ref('counts_totals') }} using (study, edition, item, point, model, route)
