-- Grain: one row per edition, panel and judge.
with votes as (
    select
        study, edition, panel, judge,
        count(*) as votes,
        count(*) filter (where status = 'valid') as valid,
        count(*) filter (where status = 'invalid') as invalid,
        count(*) filter (where status = 'error') as errors,
        count(*) filter (where status = 'unsent') as unsent,
        bool_or(simulated) as simulated
    from {{ ref('rubric_votes') }}
    where status <> 'superseded' and replaced is not true
    group by study, edition, panel, judge
),

agreement as (
    select
        study, edition, panel, judge,
        count(with_rest) as compared,
        count(*) filter (where with_rest) as agreed,
        count(with_rest) filter (where own) as own_compared,
        count(*) filter (where with_rest and own) as own_agreed
    from {{ ref('rubric_vote_fields') }}
    where replaced is not true
    group by study, edition, panel, judge
)

select
    study, edition, panel, judge, votes, valid, invalid, errors, unsent,
    agreed, compared,
    with_rest_low as low, with_rest_high as high,
    own_agreed, own_compared,
    own_with_rest_low as own_low, own_with_rest_high as own_high,
    simulated
from votes
left join agreement using (study, edition, panel, judge)
{{ join_share('rubric_agreement_intervals', 'with_rest', ['edition', 'panel', 'judge']) }}
{{ join_share('rubric_agreement_intervals', 'own_with_rest', ['edition', 'panel', 'judge']) }}
