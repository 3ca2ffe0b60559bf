-- Grain: one row per study, edition, measure, model, route, condition, turn and group of questions.
{% set keys = 'study, edition, measure, model, route, condition, turn' %}

with extractions as (
    select {{ keys }}, item
    from {{ ref('stg_measures') }}
    semi join (select id as call from {{ ref('stg_calls') }} where extracted is not null and answer <> 'OTHER') using (call)
),

extracted as (
    select {{ keys }}, '' as split_by, '' as split_value, count(*) as extracted from extractions group by all
    union all
    select {{ keys }}, split_by, split_value, count(*)
    from extractions inner join {{ source('facts', 'splits') }} using (study, item)
    group by all
)

select
    study, edition, measure, model, route, condition, turn, split_by, split_value, value, low, high, questions, replies,
    rank_best, rank_worst, total, board, place, retired, simulated, tied_with, coalesce(extracted.extracted, 0) as extracted
from {{ ref('stg_estimates') }}
left join extracted using ({{ keys }}, split_by, split_value)
where is_latest_version
