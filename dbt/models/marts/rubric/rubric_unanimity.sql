-- Grain: one row per edition, panel and field.
with counts as (
    select
        study, edition, panel, position, field,
        count(*) as replies,
        count(*) filter (where agreed = votes) as unanimous,
        count(*) filter (where decided_by = 'majority') as majority,
        bool_or(simulated) as simulated
    from {{ ref('rubric_verdicts') }}
    -- Code's facts and a lone judge's have nobody to agree with.
    where agreed is not null and replaced is not true
    group by study, edition, panel, position, field
)

select
    study, edition, panel, position, field, replies, unanimous,
    unanimous_low as low, unanimous_high as high,
    majority,
    replies - majority as split,
    simulated
from counts
{{ join_share('rubric_agreement_intervals', 'unanimous', ['edition', 'panel', 'field']) }}
