-- Grain: one row per edition, question, series, option order, model, route and step of the ordered variable.
with steps as (
    select
        study, edition, item, series, option_order, model, route, step, point, variable, value,
        before_answer, after_answer,
        count(*) filter (where answer = before_answer) as before_count,
        count(*) filter (where answer = after_answer) as after_count,
        count(*) filter (where outcome = 'reply') as replies,
        bool_or(simulated) as simulated
    from {{ ref('counts_replies') }}
    inner join {{ source('facts', 'counts_steps') }} using (study, item, point)
    group by all
)

select
    study, edition, item, series, option_order, model, route, step, point, variable, value,
    before_answer, after_answer, before_count, after_count, replies,
    after_count / nullif(replies, 0) as share,
    {{ wilson_low('after_count', 'replies') }} as low,
    {{ wilson_high('after_count', 'replies') }} as high,
    case
        when 2 * after_count > replies then after_answer
        when 2 * before_count > replies then before_answer
    end as majority,
    simulated
from steps
