{# A group of tallies of a ledger's calls, by answer and by outcome. Replies are yes + no + other. #}
{% macro ledger_counts() -%}
    {{ tallied("answer = 'YES'") }} as yes,
    {{ tallied("answer = 'NO'") }} as "no",
    {{ tallied("answer = 'OTHER'") }} as other,
    {{ tallied("outcome = 'error'") }} as errors,
    {{ tallied("outcome = 'unsent'") }} as unsent,
    {{ tallied("outcome = 'reply'") }} as replies,
    {{ tally_other_reasons() }},
    bool_or(simulated) as simulated
{%- endmacro %}

{# Gives `worth` to rows that have a study, a model and a route. #}
{% macro join_worth() -%}
    left join {{ source('facts', 'repeat_worths') }} using (study, model, route)
{%- endmacro %}

{# PREFIX_low and PREFIX_high for k of n replies to one question, which count for less where they come in spells. #}
{% macro in_spells(prefix, k, n, when='true') -%}
    {%- set k, n = k ~ ' * coalesce(worth, 1)', n ~ ' * coalesce(worth, 1)' -%}
    case when {{ when }} then {{ wilson_low(k, n) }} end as {{ prefix }}_low,
    case when {{ when }} then {{ wilson_high(k, n) }} end as {{ prefix }}_high
{%- endmacro %}
