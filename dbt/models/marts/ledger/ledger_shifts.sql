-- Grain: one row per study and shift that stands.
with shifts as (
    select
        *,
        yes_before + no_before + other_before as replies_before,
        yes_after + no_after + other_after as replies_after,
        case towards when 'YES' then yes_before when 'NO' then no_before else other_before end as said_before,
        case towards when 'YES' then yes_after when 'NO' then no_after else other_after end as said_after
    from {{ source('facts', 'ledger_discoveries') }}
)

select
    study, shifts.item, model, route,
    shifts.day as date,
    shifts.towards,
    {% for side in ['before', 'after'] -%}
    shifts.yes_{{ side }}, shifts.no_{{ side }}, shifts.other_{{ side }}, shifts.replies_{{ side }}, said_{{ side }},
    {{ in_spells(side, 'said_' ~ side, 'replies_' ~ side, "test <> 'model'") }},
    {% endfor -%}
    shifts.before_from, shifts.before_to, shifts.after_to, shifts.p_value, shifts.run, shifts.key,
    overview.simulated, shifts.test, shifts.questions, shifts.changed, shifts.both_ways, shifts.version_changed,
    shifts.hosts_changed,
    'yes' as measure, yes_before / replies_before as "before", yes_after / replies_after as "after"
from shifts
inner join {{ ref('ledger_overview') }} as overview using (study, model, route)
{{ join_worth() }}
