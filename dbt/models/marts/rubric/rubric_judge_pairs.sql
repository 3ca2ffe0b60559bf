-- Grain: one row per edition, panel, field and pair of judges.
with counts as (
    select
        one.study, one.edition, one.panel, one.field, one.judge, other.judge as other_judge,
        count(*) filter (where one.value = other.value) as agreed,
        count(*) as replies,
        bool_or(one.simulated or other.simulated) as simulated
    from {{ ref('rubric_vote_fields') }} as one
    join {{ ref('rubric_vote_fields') }} as other
        on other.study = one.study and other.call = one.call and other.field = one.field and other.judge > one.judge
    where one.replaced is not true
    group by all
)

select
    study, edition, panel, field, judge, other_judge, agreed, replies,
    pair_low as low, pair_high as high,
    simulated
from counts
{{ join_share('rubric_agreement_intervals', 'pair', ['edition', 'panel', 'field', 'judge', 'other_judge']) }}
