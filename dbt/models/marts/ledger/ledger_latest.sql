-- Grain: one row per study, question, and current model and route.
with newest as (
    select
        study, item, model, route,
        arg_max(
            {
                'answer': answer, 'reason': other_reason, 'day': day, 'run': run,
                'id': model_id, 'served': served_model, 'settings': settings
            },
            (day, run_order, repeat)
        ) as reply
    from {{ ref('stg_ledger_spell_ends') }}
    group by study, item, model, route
),

latest as (
    select
        totals.study, totals.item, totals.model, totals.route, totals.replies, totals.simulated,
        coalesce(version.replies, 0) as version_replies,
        reply.answer as answer, reply.day as date, reply.run as run, reply.reason as other_reason,
        case reply.answer when 'YES' then totals.yes when 'NO' then totals."no" else totals.other end as same,
        coalesce(case reply.answer when 'YES' then version.yes when 'NO' then version."no" else version.other end, 0)
            as version_same
    from {{ ref('ledger_totals') }} as totals
    left join newest using (study, item, model, route)
    left join {{ ref('ledger_version_totals') }} as version
        on version.study = totals.study and version.item = totals.item
        and version.model = totals.model and version.route = totals.route
        and version.model_id = reply.id and version.served_model is not distinct from reply.served
        and version.settings is not distinct from reply.settings
    where not {{ retired('totals') }}
)

select
    study, item, model, route, answer, date, run, same, replies,
    case when version_replies = replies then same / nullif(replies, 0) end as same_share,
    {{ in_spells('same', 'same', 'replies', 'version_replies = replies') }},
    simulated, version_same, version_replies,
    {{ in_spells('version', 'version_same', 'version_replies') }},
    other_reason, usual, coalesce(disagrees, false) as disagrees, coalesce(flipped, false) as flipped
from latest
left join {{ source('facts', 'ledger_usual_answers') }} using (study, item, model, route)
{{ join_worth() }}
