{# A group of calls by the reason why their answer is OTHER. The four add up to the count of OTHER. #}
{% macro count_other_reasons() -%}
    count(*) filter (where other_reason = 'refused') as refused,
    count(*) filter (where other_reason = 'cut off') as cut_off,
    count(*) filter (where other_reason = 'empty') as empty,
    count(*) filter (where other_reason = 'unreadable') as unreadable
{%- endmacro %}
