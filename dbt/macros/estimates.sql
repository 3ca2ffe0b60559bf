{#- Joins to the intervals, ranks and comparisons that Python works out. -#}

{#- The name under which the model of a row of `rows` is ranked. -#}
{% macro board_of(rows) -%}
    coalesce((
        select min(subject.board) from {{ ref('stg_models') }} as subject
        where subject.study = {{ rows }}.study and subject.route = {{ rows }}.route
    ), {{ rows }}.route)
{%- endmacro %}

{#- One measure's estimates for whole studies, to join to a kind's board by study, edition, model, route and condition. -#}
{% macro estimates_of(measure) -%}
    (
        select study, edition, model, route, condition, value, low, high, rank_best, rank_worst, tied_with
        from {{ ref('estimates') }}
        where measure = '{{ measure }}' and split_by = '' and turn = 1
    )
{%- endmacro %}

{#- Gives FIGURE_low and FIGURE_high from the table of facts `intervals`. They are null where there are too few replies. -#}
{% macro join_share(intervals, figure, keys) -%}
    left join (
        select study, {{ keys | join(', ') }}, low as {{ figure }}_low, high as {{ figure }}_high
        from {{ source('facts', intervals) }} where figure = '{{ figure }}'
    ) as {{ figure }}_interval using (study, {{ keys | join(', ') }})
{%- endmacro %}
