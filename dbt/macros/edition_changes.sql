{# Each model and route that made-up replies or votes are behind. #}
{% macro simulated_subjects() -%}
    (select study, model, route, bool_or(simulated) as simulated from {{ ref('estimates') }} group by all)
{%- endmacro %}

{# The changes of a study's editions that are `lasting`, or those that are not. #}
{% macro edition_changes(lasting) -%}
    select * exclude (lasting), case when item = '' then 'model' else 'question' end as test
    from {{ source('facts', 'edition_shifts') }}
    inner join {{ simulated_subjects() }} using (study, model, route)
    where lasting = {{ lasting }}
{%- endmacro %}
