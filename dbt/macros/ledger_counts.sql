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
