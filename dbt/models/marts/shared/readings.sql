-- Grain: one row per study, edition, model and route whose replies are read as short answers.
select
    study, edition, model, route,
    sum(calls)::bigint as replies,
    {{ tallied("answer <> 'OTHER'") }} as read,
    {{ tally_other_reasons() }},
    sum(extracted)::bigint as extracted,
    bool_or(simulated) as simulated
from {{ ref('stg_tallies') }}
where not dropped and not replaced and role = 'answer' and answer is not null
group by study, edition, model, route
