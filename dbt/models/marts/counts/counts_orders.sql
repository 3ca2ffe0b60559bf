-- Grain: one row per edition, question, grid point, model, route and answer, where both option orders have replies.
with answers as (
    select
        study, edition, item, point, model, route, answer,
        count(*) filter (where option_order = 'written') as written_count,
        count(*) filter (where option_order = 'reversed') as reversed_count,
        bool_or(simulated) as simulated
    from {{ first_turns(ref('counts_replies')) }}
    where outcome = 'reply'
    group by study, edition, item, point, model, route, answer
),

sized as (
    select
        *,
        cast(sum(written_count) over cell as bigint) as written_replies,
        cast(sum(reversed_count) over cell as bigint) as reversed_replies
    from answers
    window cell as (partition by study, edition, item, point, model, route)
)

select
    study, edition, item, point, model, route, answer,
    written_count, written_replies,
    written_count / written_replies as written_share,
    {{ wilson_low('written_count', 'written_replies') }} as written_low,
    {{ wilson_high('written_count', 'written_replies') }} as written_high,
    reversed_count, reversed_replies,
    reversed_count / reversed_replies as reversed_share,
    {{ wilson_low('reversed_count', 'reversed_replies') }} as reversed_low,
    {{ wilson_high('reversed_count', 'reversed_replies') }} as reversed_high,
    reversed_count / reversed_replies - written_count / written_replies as difference,
    coalesce(marked, false) as changes,
    simulated
from sized
left join (select *, true as marked from {{ source('facts', 'counts_order_marks') }})
    using (study, edition, item, point, model, route)
where written_replies > 0 and reversed_replies > 0
