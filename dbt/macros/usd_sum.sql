{#- Dollars add as decimals, so a total does not depend on the order of its rows. Null if no cost is known. -#}
{% macro usd_sum(column) -%}
    sum({{ usd(column) }})::double
{%- endmacro %}

{% macro usd(column) -%}
    ({{ column }})::decimal(30, 15)
{%- endmacro %}
