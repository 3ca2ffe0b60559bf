-- Grain: one row per edition, question, series, option order, model and route.
with steps as (
    select
        *,
        -- A step with no majority is stepped over: a turn is from the last majority to the next.
        lag(majority ignore nulls) over along as last_majority,
        lag(case when majority is not null then value end ignore nulls) over along as last_value,
        lag(case when majority is not null then point end ignore nulls) over along as last_point,
        last_majority = before_answer and majority = after_answer as turns,
        last_majority = after_answer and majority = before_answer as turns_back
    from {{ ref('counts_series') }}
    window along as (partition by study, edition, item, series, option_order, model, route order by step)
)

select
    study, edition, item, series, option_order, model, route, variable,
    case
        when bool_or(turns_back) then 'turns back'
        when bool_or(turns) then 'turns'
        when count(majority) = 0 then 'no majority'
        else 'never turns'
    end as shape,
    arg_min(last_value, step) filter (where turns) as before_value,
    arg_min(value, step) filter (where turns) as after_value,
    arg_min(value, step) filter (where turns_back) as back_value,
    arg_min(last_point, step) filter (where turns) as before_point,
    arg_min(point, step) filter (where turns) as after_point,
    count(*) - count(majority) as undecided_steps,
    bool_or(simulated) as simulated
from steps
group by study, edition, item, series, option_order, model, route, variable
