-- Grain: one row per edition, question, series, option order, model, route and step of the ordered variable.
with steps as (
    select
        grid.study, edition, grid.item, series, option_order, model, route, step, point, variable, grid.value,
        coalesce(spelt_before.spelling, grid.before_answer) as before_answer,
        coalesce(spelt_after.spelling, grid.after_answer) as after_answer,
        count(*) filter (where asks.folded = grid.before_answer) as before_count,
        count(*) filter (where asks.folded = grid.after_answer) as after_count,
        count(*) filter (where outcome = 'reply') as replies,
        bool_or(simulated) as simulated
    from {{ first_turns(ref('counts_replies')) }} as asks
    inner join {{ source('facts', 'counts_steps') }} as grid using (study, item, point)
    {% for end in ['before', 'after'] -%}
    left join {{ ref('stg_spellings') }} as spelt_{{ end }}
        on (spelt_{{ end }}.study, spelt_{{ end }}.item, spelt_{{ end }}.folded) = (grid.study, grid.item, grid.{{ end }}_answer)
    {% endfor -%}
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
