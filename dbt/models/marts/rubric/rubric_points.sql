-- Grain: one row per scored reply and check.
select
    points.study, edition, route, condition, item, model, repeat,
    position, name, found, points.points, points.out_of, points.call, simulated
from {{ source('facts', 'rubric_check_points') }} as points
join {{ ref('rubric_scores') }} as scores on scores.study = points.study and scores.call = points.call
