{#- How many calls meet a condition, in a group of rows that each stand for `calls` calls. -#}
{% macro tallied(condition) -%}
    coalesce(sum(calls) filter (where {{ condition }}), 0)::bigint
{%- endmacro %}

{#- As `count_other_reasons`, for such rows. -#}
{% macro tally_other_reasons() -%}
    {{ tallied("other_reason = 'refused'") }} as refused,
    {{ tallied("other_reason = 'cut off'") }} as cut_off,
    {{ tallied("other_reason = 'empty'") }} as empty,
    {{ tallied("other_reason = 'unreadable'") }} as unreadable
{%- endmacro %}
