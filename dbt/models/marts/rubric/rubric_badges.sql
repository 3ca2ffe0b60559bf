-- Grain: one row per badge that a model holds on a board.
with hits as (
    select hits.study, edition, route, condition, model, badge, count(*) as replies
    from {{ source('facts', 'rubric_badge_hits') }} as hits
    join {{ first_turns(ref('rubric_scores')) }} as scores on scores.study = hits.study and scores.call = hits.call
    where replaced is not true
    group by all
),

measured as (
    select
        study, edition, route, condition, model, badge, rules.position, rules.why, rules.rule, rules.at_least, board.simulated,
        board.board as ranked_within,
        case rules.measure
            when 'mean' then board.mean
            when 'range' then round(board.max - board.min, 6)
            when 'words' then board.words
            when 'latency' then board.latency_s
            else hits.replies
        end as value
    from {{ ref('rubric_board') }} as board
    join {{ source('facts', 'rubric_badge_rules') }} as rules using (study)
    left join hits using (study, edition, route, condition, model, badge)
    where board.rank_best is not null or (rules.rule = 'when' and board.retired is not true)
)

select study, edition, route, condition, model, position, badge, why, value, simulated
from measured
window board as (partition by study, edition, ranked_within, condition, badge)
-- Where all models are level, none has the most or the least.
qualify case rule
    when 'most' then value = max(value) over board and value > min(value) over board
    when 'least' then value = min(value) over board and value < max(value) over board
    else value >= at_least
end
