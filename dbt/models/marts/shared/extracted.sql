-- Grain: one row per study, edition, question, condition, model, route, extractor and answer. No count reads this model.
select
    replies.study, replies.edition, replies.item, replies.condition, replies.model, replies.route,
    replies.read_by as extractor,
    coalesce(spelt.spelling, replies.extracted) as answer,
    count(distinct replies.id) as count,
    bool_or(replies.simulated or extractions.simulated) as simulated
from {{ ref('stg_calls') }} as replies
inner join {{ ref('stg_calls') }} as extractions on extractions.about = replies.id and extractions.role = 'extractor'
left join {{ ref('stg_spellings') }} as spelt
    on spelt.study = replies.study and spelt.item = replies.item and spelt.folded = replies.extracted
where replies.extracted is not null
group by all
