-- Grain: one row per study, edition, measure, model, route, condition, turn and group of questions.
select
    study, edition, measure, model, route, condition, turn, split_by, split_value, value, low, high, questions, replies,
    rank_best, rank_worst, total, board, place, retired, simulated, tied_with
from {{ ref('stg_estimates') }}
where is_latest_version
