{#- The whole of a kind's tables about labels. `replies` is a table of its replies, with `study`, `model` and `simulated`. -#}

{% macro label_accuracy(replies) -%}
select study, field, judge, role, agreed, labels, agreed / labels as accuracy, low, high, kappa, simulated
from {{ source('facts', 'label_accuracy') }}
inner join (select study, bool_or(simulated) as simulated from {{ replies }} group by study) using (study)
{%- endmacro %}

{% macro label_calibration(replies) -%}
select
    study, edition, item, condition, model, route, field, value, count, replies, count / replies as share,
    corrected, low, high, labels, simulated, turn,
    -- Few labels make a noisy correction, which says more than the judges' share only if it rules that out.
    coalesce(round(count / replies, 9) not between low and high, false) as differs
from {{ source('facts', 'label_calibration') }}
inner join (select study, model, bool_or(simulated) as simulated from {{ replies }} group by all) using (study, model)
{%- endmacro %}

{% macro label_pairs(replies) -%}
select
    study, field, labeller, other_labeller, agreed, replies, agreed / replies as agreement, low, high, kappa, simulated
from {{ source('facts', 'label_pairs') }}
inner join (select study, bool_or(simulated) as simulated from {{ replies }} group by study) using (study)
{%- endmacro %}
