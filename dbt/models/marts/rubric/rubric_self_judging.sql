-- Grain: one row per edition, panel, judge that is also a contestant, field and value.
with given as (
    select
        study, edition, panel, judge, field, value,
        count(*) filter (where own) as own_given,
        count(*) as board_given,
        bool_or(simulated) as simulated
    from {{ ref('rubric_vote_fields') }}
    where not is_list and replaced is not true
    group by study, edition, panel, judge, field, value
),

counts as (
    select
        *,
        (sum(own_given) over judged)::bigint as own_replies,
        (sum(board_given) over judged)::bigint as board_replies
    from given
    window judged as (partition by study, edition, panel, judge, field)
)

select
    study, edition, panel, judge, field, value,
    own_given, own_replies,
    own_given_low as own_low, own_given_high as own_high,
    board_given, board_replies,
    board_given_low as board_low, board_given_high as board_high,
    simulated
from counts
{{ join_share('rubric_agreement_intervals', 'own_given', ['edition', 'panel', 'judge', 'field', 'value']) }}
{{ join_share('rubric_agreement_intervals', 'board_given', ['edition', 'panel', 'judge', 'field', 'value']) }}
where own_replies > 0
