-- Grain: one row per edition, question, grid point, model, route and answer, where both option orders have replies.
with answers as (
    select
        study, edition, item, point, model, route, answer,
        count(*) filter (where option_order = 'written') as written_count,
        count(*) filter (where option_order = 'reversed') as reversed_count,
        bool_or(simulated) as simulated
    from {{ ref('counts_replies') }}
    where outcome = 'reply'
    group by study, edition, item, point, model, route, answer
),

sized as (
    select
        *,
        cast(sum(written_count) over cell as bigint) as written_replies,
        cast(sum(reversed_count) over cell as bigint) as reversed_replies,
        -- OTHER is no choice, so it cannot be the one that changes.
        answer != 'OTHER' and written_count > 0
        and written_count = max(written_count) filter (where answer != 'OTHER') over cell as leads_written,
        answer != 'OTHER' and reversed_count > 0
        and reversed_count = max(reversed_count) filter (where answer != 'OTHER') over cell as leads_reversed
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
    bool_or(leads_written) over cell and bool_or(leads_reversed) over cell
    and not bool_or(leads_written and leads_reversed) over cell as changes,
    simulated
from sized
where written_replies > 0 and reversed_replies > 0
window cell as (partition by study, edition, item, point, model, route)
