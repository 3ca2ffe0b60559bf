{# Whether the model of a row of `rows` has stopped answering in its study: retired, removed, or a former id. #}
{% macro retired(rows) -%}
    exists (
        select 1 from {{ ref('stg_models') }} as subject
        where subject.study = {{ rows }}.study and subject.model = {{ rows }}.model
            and subject.route = {{ rows }}.route and not subject.answers
    )
{%- endmacro %}
