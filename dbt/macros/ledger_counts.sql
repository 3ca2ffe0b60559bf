{# A group of ledger calls by answer and by outcome. Replies are yes + no + other. #}
{% macro ledger_counts() -%}
    count(*) filter (where answer = 'YES') as yes,
    count(*) filter (where answer = 'NO') as "no",
    count(*) filter (where answer = 'OTHER') as other,
    count(*) filter (where outcome = 'error') as errors,
    count(*) filter (where outcome = 'unsent') as unsent,
    count(*) filter (where outcome = 'reply') as replies,
    {{ count_other_reasons() }},
    bool_or(simulated) as simulated
{%- endmacro %}

{# Gives `worth` and `drift_rate` to rows that have a study, a model and a route. #}
{% macro join_noise() -%}
    left join {{ source('facts', 'ledger_noise') }} using (study, model, route)
{%- endmacro %}

{# PREFIX_low and PREFIX_high for k of n replies to one question, which count for less where they come in spells. #}
{% macro in_spells(prefix, k, n, when='true') -%}
    {%- set k, n = k ~ ' * coalesce(worth, 1)', n ~ ' * coalesce(worth, 1)' -%}
    case when {{ when }} then {{ wilson_low(k, n) }} end as {{ prefix }}_low,
    case when {{ when }} then {{ wilson_high(k, n) }} end as {{ prefix }}_high
{%- endmacro %}
