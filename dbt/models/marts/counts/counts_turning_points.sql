-- Grain: one row per edition, question, series, option order, model and route.
select
    study, edition, item, series, option_order, model, route, variable, shape,
    min(value) filter (where step = before_step) as before_value,
    min(value) filter (where step = after_step) as after_value,
    min(value) filter (where step = back_step) as back_value,
    min(point) filter (where step = before_step) as before_point,
    min(point) filter (where step = after_step) as after_point,
    count(*) - count(majority) as undecided_steps,
    bool_or(simulated) as simulated
from {{ ref('counts_series') }}
inner join {{ source('facts', 'counts_shapes') }} using (study, edition, item, series, option_order, model, route)
group by all
