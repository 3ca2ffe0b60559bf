{#- No two rows share these columns. -#}
{% test grain(model, columns) %}
{%- set keys -%}{% for column in columns %}"{{ column }}"{{ ", " if not loop.last }}{% endfor %}{%- endset %}
select {{ keys }}, count(*) as copies
from {{ model }}
group by {{ keys }}
having count(*) > 1
{% endtest %}
