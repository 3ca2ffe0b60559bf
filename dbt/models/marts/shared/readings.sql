-- Grain: one row per study, edition, model and route whose replies are read as short answers.
select
    study, edition, model, route,
    count(*) as replies,
    count(*) filter (where answer <> 'OTHER') as read,
    {{ count_other_reasons() }},
    count(extracted) as extracted,
    bool_or(simulated) as simulated
from {{ ref('stg_calls') }}
where role = 'answer' and answer is not null
group by study, edition, model, route
