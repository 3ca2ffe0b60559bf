-- Grain: one row per edition, question, grid point, model and route.
select
    study, edition, item, point, model, route,
    count(*) as asks,
    count(*) filter (where outcome = 'reply') as replies,
    count(*) filter (where outcome = 'error') as errors,
    count(*) filter (where outcome = 'unsent') as unsent,
    count(*) filter (where answer = 'OTHER') as other,
    count(*) filter (where second_read) as second_read,
    bool_or(simulated) as simulated,
    {{ count_other_reasons() }},
    count(*) filter (where is_extracted) as extracted
from {{ first_turns(ref('counts_replies')) }}
group by study, edition, item, point, model, route
