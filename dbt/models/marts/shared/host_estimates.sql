-- Grain: one row per study, model, route, condition, turn, host and group of questions.
with measured as (
    select study, edition, measure, model, route, condition, turn, host, item, value, simulated
    from {{ ref('stg_measures') }}
    semi join (from {{ ref('stg_estimates') }} where is_latest_version)
        using (study, measure, model, route, model_id, served_model, settings)
    where host is not null
),

totals as (
    select * exclude (item, value, simulated), round(sum(value order by value), 9) as total, bool_or(simulated) as simulated
    from (
        select *, '' as split_by, '' as split_value from measured
        union all by name
        select * from measured inner join {{ source('facts', 'splits') }} using (study, item)
    )
    group by all
)

select * from {{ source('facts', 'host_estimated') }}
inner join totals using (study, edition, measure, model, route, condition, turn, host, split_by, split_value)
