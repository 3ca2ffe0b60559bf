{#- The whole of a kind's table `flips`. -#}
{% macro flips(kind) -%}
select
    study, edition, item, model, route, condition, repeat, status, turn, first_answer, flipped_to, held, turns,
    pooled_condition, run, calls, simulated
from {{ source('facts', 'conversations') }}
inner join (select run, edition from {{ ref('stg_runs') }} where kind = '{{ kind }}') using (run)
where not replaced
{%- endmacro %}

{#- Turns are never pooled, so a table that has no column `turn` counts only the first. -#}
{% macro first_turns(asks) -%}
    (select * from {{ asks }} where (turn > 1) is not true)
{%- endmacro %}
