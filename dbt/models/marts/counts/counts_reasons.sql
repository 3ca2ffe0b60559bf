-- Grain: one row per edition, question, grid point, model, route and reason for OTHER.
with reasons as (
    select study, edition, item, point, model, route, other_reason as reason, count(*) as count
    from {{ first_turns(ref('counts_replies')) }}
    where answer = 'OTHER'
    group by study, edition, item, point, model, route, other_reason
)

select
    study, edition, item, point, model, route, reason, count, replies,
    count / replies as share,
    {{ wilson_low('count', 'replies') }} as low,
    {{ wilson_high('count', 'replies') }} as high,
    simulated
from reasons
inner join {{ ref('counts_totals') }} using (study, edition, item, point, model, route)
