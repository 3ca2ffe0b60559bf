{#- How many independent replies a share of k in n is worth, where replies to one question go together.

    An aggregate over one row for each question, with that question's `k` and `n`. It follows Korn and Graubard (1998):
    p(1 - p) over the clustered variance, shrunk by (z/t)² for the number of questions, and kept between the number of
    questions and the number of replies. A Wilson interval of this size is the ordinary one if each is asked once. -#}
{% macro effective_size(k, n) -%}
    {%- set p -%}(sum({{ k }}) / sum({{ n }})){%- endset -%}
    {%- set df -%}nullif(count(*) - 1, 0){%- endset -%}
    {#- The sum of (k - pn)², in whole numbers until the last step so that the order of rows makes no difference. -#}
    {%- set squares -%}
        (
            sum({{ k }} * {{ k }}) * sum({{ n }}) * sum({{ n }}) - 2 * sum({{ k }}) * sum({{ n }}) * sum({{ k }} * {{ n }})
            + sum({{ k }}) * sum({{ k }}) * sum({{ n }} * {{ n }})
        ) / (sum({{ n }}) * sum({{ n }}))
    {%- endset -%}
    {#- Student's t at 97.5%, from the first terms of its series in 1/df. -#}
    {%- set t -%}(1.959964 + 2.372271 / {{ df }} + 2.822499 / pow({{ df }}, 2) + 2.555850 / pow({{ df }}, 3)){%- endset -%}
    greatest(count(*), least(sum({{ n }}), coalesce(
        {{ p }} * (1 - {{ p }}) * sum({{ n }}) * sum({{ n }}) * {{ df }} / count(*) / nullif({{ squares }}, 0)
        * pow(1.959964 / {{ t }}, 2),
        count(*)
    )))::double
{%- endmacro %}
