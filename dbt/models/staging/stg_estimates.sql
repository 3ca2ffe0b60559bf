-- Grain: one row per estimate, for each version of a model.
-- Sums are taken in order and rounded, so that none depends on the order in which rows were loaded.
{{ config(materialized='table') }}
{% set keys = 'study, edition, measure, model, route, model_id, served_model, settings, condition, turn' %}

with tallies as (
    select {{ keys }}, item, value, count(*) as times, bool_or(simulated) as simulated
    from {{ ref('stg_measures') }}
    group by all
),

questions as (
    select {{ keys }}, item, sum(value * times order by value) as total, sum(times) as replies, bool_or(simulated) as simulated
    from tallies
    group by all
),

grouped as (
    select *, '' as split_by, '' as split_value from questions
    union all by name
    select * from questions inner join {{ source('facts', 'splits') }} using (study, item)
),

means as (
    select
        {{ keys }}, split_by, split_value,
        bool_or(simulated) as simulated,
        count(*) as questions,
        sum(replies)::bigint as replies,
        round(sum(total order by item), 9) as total,
        -- Each question weighs the same. Where all were asked equally often, that is the plain mean.
        case when min(replies) = max(replies) then round(sum(total order by item), 9) / sum(replies)
            else round(sum(total / replies order by item) / count(*), 12) end as value
    from grouped
    group by all
)

select
    {{ keys }}, split_by, split_value, means.value, low, high, means.questions, means.replies, total,
    rank_best, rank_worst, tied_with, board, place, retired, is_latest_version, simulated
from means
inner join {{ source('facts', 'estimated') }} using ({{ keys }}, split_by, split_value)
