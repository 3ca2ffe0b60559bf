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
    where status <> 'superseded'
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
    group by study, edition, panel, judge
)

select
    study, edition, panel, judge, votes, valid, invalid, errors, unsent,
    agreed, compared,
    {{ wilson_low('agreed', 'compared') }} as low,
    {{ wilson_high('agreed', 'compared') }} as high,
    own_agreed, own_compared,
    {{ wilson_low('own_agreed', 'own_compared') }} as own_low,
    {{ wilson_high('own_agreed', 'own_compared') }} as own_high,
    simulated
from votes
left join agreement using (study, edition, panel, judge)
