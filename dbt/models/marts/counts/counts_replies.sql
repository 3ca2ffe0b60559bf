-- Grain: one row per ask, whatever became of it.
with readings as (
    select distinct study, about
    from {{ ref('stg_calls') }}
    where kind = 'counts' and role = 'reader' and answer in ('doubt', 'sure')
)

select
    calls.study,
    calls.id as reply,
    calls.run,
    calls.edition,
    calls.item,
    regexp_replace(calls.condition, '(^|; )order=reversed( except [A-Z]+)?$', '') as point,
    case when calls."order" <> '' then 'shuffled' when point <> calls.condition then 'reversed' else 'written' end
        as option_order,
    calls.model,
    calls.route,
    calls.repeat,
    calls.outcome,
    answers.answer,
    answers.folded,
    answers.value,
    answers.correct,
    calls.text,
    calls.truncated,
    calls.refused,
    readings.about is not null as second_read,
    calls.simulated,
    calls.imported,
    calls.other_reason,
    calls.read_from,
    calls.read_by,
    answers.extracted,
    calls.extracted is not null and calls.answer <> 'OTHER' as is_extracted,
    calls.replaced,
    calls.turn
from {{ ref('stg_calls') }} as calls
inner join {{ ref('answers') }} as answers on answers.study = calls.study and answers.call = calls.id
left join readings on calls.study = readings.study and calls.id = readings.about
where calls.kind = 'counts' and calls.role = 'answer'
