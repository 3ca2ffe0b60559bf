-- Grain: one row per mark on a reply. No count reads this model.
with replies as (
    select * from {{ ref('counts_replies') }} where outcome = 'reply'
),

turns as (
    select *, before_point as point, 'Just before' as side from {{ ref('counts_turning_points') }}
    union all
    select *, after_point as point, 'Just after' as side from {{ ref('counts_turning_points') }}
),

changed as (
    select distinct study, edition, item, point, model, route from {{ ref('counts_orders') }} where changes
),

marks as (
    select study, reply, mark, made_by, author, why, quote
    from {{ source('facts', 'counts_reply_marks') }}
    union all
    select
        study, reply, 'turning_point', 'rule', 'turning-point rule',
        side || ' the majority turns, as ' || variable || ' goes from ' || before_value || ' to ' || after_value || '. '
        || if(shape = 'unclear', 'Chance could explain the turn.', 'That is more than chance explains.'),
        ''
    from replies
    inner join turns using (study, edition, item, point, option_order, model, route)
    where turn = 1
    union all
    select
        study, reply, 'order_effect', 'rule', 'order rule',
        'The commonest choice here changes when the options are reversed, by more than chance explains.', ''
    from replies
    inner join changed using (study, edition, item, point, model, route)
    where answer != 'OTHER' and turn = 1
)

select study, reply, edition, item, point, model, route, mark, made_by, author, why, quote, simulated
from marks
inner join replies using (study, reply)
