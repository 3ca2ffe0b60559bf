{#- Joins to the intervals, ranks and comparisons that Python works out. -#}

{#- Gives FIGURE_low and FIGURE_high to each row of `rows`. They are null where there are too few replies. -#}
{% macro join_interval(figure, rows, keys) -%}
    left join (
        select study as {{ figure }}_study, key as {{ figure }}_key, low as {{ figure }}_low, high as {{ figure }}_high
        from {{ source('facts', 'intervals') }} where figure = '{{ figure }}'
    ) on {{ figure }}_study = {{ rows }}.study and {{ figure }}_key = concat_ws(
        chr(31){% for key in keys %}, coalesce({{ rows }}."{{ key }}"::varchar, ''){% endfor %}
    )
{%- endmacro %}

{#- The name under which the model of a row of `rows` is ranked. -#}
{% macro board_of(rows) -%}
    coalesce((
        select min(subject.board) from {{ ref('stg_models') }} as subject
        where subject.study = {{ rows }}.study and subject.route = {{ rows }}.route
    ), {{ rows }}.route)
{%- endmacro %}

{#- The whole of a kind's table `comparisons`. -#}
{% macro comparisons(board) -%}
select
    study, edition, "between", model, route, condition, other_model, other_route, other_condition,
    difference, low, high, p_value, verdict, separated,
    exists (
        select 1 from {{ board }} as board
        where board.study = compared.study and board.model in (compared.model, compared.other_model) and board.simulated
    ) as simulated
from {{ source('facts', 'compared') }} as compared
where study in (select study from {{ board }})
{%- endmacro %}
