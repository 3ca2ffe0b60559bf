-- Grain: one row per study, question, model, route and calendar month.
-- `days` is for the pages, and is not published: for each sort of result, a bit for each day on which there was one.
with counts as (
    select
        study, item, model, route, month,
        count(distinct (model_id, served_model, settings)) filter (where outcome = 'reply') as versions,
        [
            {% for said in ['YES', 'NO', 'refused', 'cut off', 'empty', 'unreadable', 'error', 'unsent'] -%}
            coalesce(bit_or(days) filter (where coalesce(other_reason, answer, outcome) = '{{ said }}'), 0),
            {% endfor -%}
        ] as days,
        {{ ledger_counts() }}
    from {{ ref('stg_ledger_tallies') }}
    group by study, item, model, route, month
)

select
    study, item, model, route, month, yes, "no", other, errors, unsent, replies,
    case when versions = 1 then yes / replies end as yes_share,
    {{ in_spells('yes', 'yes', 'replies', 'versions = 1') }},
    simulated, refused, cut_off, empty, unreadable, versions, days
from counts
{{ join_worth() }}
