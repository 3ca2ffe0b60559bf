-- Grain: one row per edition, route, condition and model.
with costs as (
    select
        study, edition, route, condition, model,
        -- One unknown cost makes the mean unknown: leaving it out could make a model look cheap.
        case when count(cost_usd) = count(*) then {{ usd_sum(full_price_usd()) }} end as usd,
        count(*) as replies
    from {{ first_turns(ref('rubric_scores')) }}
    where status in ('scored', 'unscored') and replaced is not true
    group by study, edition, route, condition, model
),

points as (
    select
        study, edition, route, condition, model, board.rank, board.mean, board.min, board.max, board.simulated,
        board.board, board.place, board.half_price_replies, board.rank_best, board.rank_worst,
        round(costs.usd / costs.replies, 12) as usd_per_query
    from {{ ref('rubric_board') }} as board
    left join costs using (study, edition, route, condition, model)
)

select
    study, edition, route, condition, model, rank, mean, min, max, usd_per_query,
    -- A model with no rank is retired, or has too few of the questions for its mean to stand beside the others'.
    rank_best is not null and usd_per_query is not null and not exists (
        select 1
        from points as rival
        where rival.rank_best is not null and rival.study = points.study and rival.edition = points.edition
            and rival.board = points.board and rival.condition = points.condition
            and rival.mean >= points.mean and rival.usd_per_query <= points.usd_per_query
            and (rival.mean > points.mean or rival.usd_per_query < points.usd_per_query)
    ) as on_frontier,
    simulated, board, place, half_price_replies, rank_best, rank_worst
from points
