-- Grain: one row per study and shift that stands.
with shifts as (
    select
        *,
        yes_before + no_before + other_before as replies_before,
        yes_after + no_after + other_after as replies_after,
        case towards when 'YES' then yes_before when 'NO' then no_before else other_before end as said_before,
        case towards when 'YES' then yes_after when 'NO' then no_after else other_after end as said_after
    from {{ source('facts', 'ledger_discoveries') }}
),

-- Who served the model in the last week before each shift, and in the first week after it.
served as (
    select
        study, shifts.key, hosts.host,
        coalesce(sum(hosts.replies) filter (hosts.day < shifts.day), 0) as earlier,
        coalesce(sum(hosts.replies) filter (hosts.day >= shifts.day), 0) as later
    from shifts
    inner join {{ ref('hosts') }} as hosts using (study, model, route)
    where hosts.day between shifts.before_to - 6 and shifts.before_to or hosts.day between shifts.day and shifts.day + 6
    group by all
),

gaps as (
    select study, key, abs(later / nullif(sum(later) over own, 0) - earlier / nullif(sum(earlier) over own, 0)) as gap
    from served
    window own as (partition by study, key)
),

mixes as (
    select study, key, round(sum(gap) / 2, 9) >= 0.2 as hosts_changed from gaps group by all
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
    mixes.hosts_changed
from shifts
inner join {{ ref('ledger_overview') }} as overview using (study, model, route)
left join mixes using (study, key)
{{ join_worth() }}
