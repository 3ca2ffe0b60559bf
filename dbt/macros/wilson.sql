{#- The ends of the 95% Wilson interval for k of n; null when n is 0. -#}

{% macro wilson_low(k, n) -%}
    case when ({{ n }}) > 0 then case when ({{ k }}) = 0 then 0 else {{ _wilson(k, n, '-') }} end end
{%- endmacro %}

{% macro wilson_high(k, n) -%}
    case when ({{ n }}) > 0 then case when ({{ k }}) = ({{ n }}) then 1 else {{ _wilson(k, n, '+') }} end end
{%- endmacro %}

{% macro _wilson(k, n, sign) -%}
    {%- set z = '1.959963984540054::double' -%}
    (
        ({{ k }}) + {{ z }} * {{ z }} / 2
        {{ sign }} {{ z }} * sqrt(({{ k }})::double * (({{ n }}) - ({{ k }})) / ({{ n }}) + {{ z }} * {{ z }} / 4)
    ) / (({{ n }}) + {{ z }} * {{ z }})
{%- endmacro %}
