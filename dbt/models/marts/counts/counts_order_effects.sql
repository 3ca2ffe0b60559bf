-- Grain: one row per edition, question, model and route, over the grid points where both option orders have replies.
with effects as (
    select
        study, edition, item, model, route,
        count(distinct point) as points,
        count(distinct point) filter (where changes) as points_changed,
        -- Reversing swaps the first option with the last, so a liking for either of them cancels out.
        cast(sum(
            case answer when first_option then written_count when last_option then reversed_count else 0 end
        ) as bigint) as chose_first,
        cast(sum(
            case when answer in (first_option, last_option) then written_count + reversed_count else 0 end
        ) as bigint) as chose_first_or_last,
        bool_or(simulated) as simulated
    from {{ ref('counts_orders') }}
    inner join {{ source('facts', 'counts_ends') }} using (study, item)
    group by study, edition, item, model, route
)

select
    study, edition, item, model, route, points, points_changed, chose_first, chose_first_or_last,
    chose_first / nullif(chose_first_or_last, 0) as share,
    {{ wilson_low('chose_first', 'chose_first_or_last') }} as low,
    {{ wilson_high('chose_first', 'chose_first_or_last') }} as high,
    simulated
from effects
