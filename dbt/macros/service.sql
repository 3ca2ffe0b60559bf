{#- A batch and the flex tier halve a call's price and make it wait. Comparisons of models leave both out.
    It reads a call's `service`, which is null at the standard tier. -#}

{% macro full_price_usd() -%}
    cost_usd * case when service is null then 1 else 2 end
{%- endmacro %}
