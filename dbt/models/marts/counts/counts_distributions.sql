-- Grain: one row per edition, question, grid point, model and route, where some reply gave a number or a step.
-- Sums are taken in order, so that none depends on the order in which rows were loaded.
with cells as (
    select
        study, edition, item, point, model, route,
        count(*) as answered,
        sum(value order by value) / count(*) as mean,
        stddev_samp(value order by value) as sd,
        min(value) as least,
        quantile_cont(value, 0.25) as lower_quartile,
        quantile_cont(value, 0.5) as median,
        quantile_cont(value, 0.75) as upper_quartile,
        max(value) as most
    from {{ first_turns(ref('counts_replies')) }}
    where value is not null
    group by all
)

select
    study, edition, item, point, model, route, answered, replies, mean, low, high, sd,
    least, lower_quartile, median, upper_quartile, most, extracted, simulated
from cells
inner join {{ ref('counts_totals') }} using (study, edition, item, point, model, route)
left join {{ source('facts', 'counts_mean_intervals') }} using (study, edition, item, point, model, route)
