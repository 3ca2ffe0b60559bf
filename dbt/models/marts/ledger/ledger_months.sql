-- Grain: one row per study, question, model, route and calendar month.
with counts as (
    select
        study, item, model, route, date_trunc('month', day)::date as month,
        count(distinct (model_id, served_model)) filter (where outcome = 'reply') as versions,
        {{ ledger_counts() }}
    from {{ ref('stg_calls') }}
    where kind = 'ledger' and role = 'answer'
    group by study, item, model, route, month
)

select
    study, item, model, route, month, yes, "no", other, errors, unsent, replies,
    case when versions = 1 then yes / replies end as yes_share,
    {{ in_spells('yes', 'yes', 'replies', 'versions = 1') }},
    simulated, refused, cut_off, empty, unreadable, versions
from counts
{{ join_noise() }}
