{#- An incremental table, for a query in which each row has a `month` and rests on that month's runs alone.
    A month is worked out again when its key in `facts.months` changes. One at a time bounds the memory. -#}
{% materialization by_month, adapter='duckdb' %}
    {% set stale %}
        create table if not exists {{ this }} as select *, '' as month_key from ({{ '\n' ~ sql ~ '\n' }}) limit 0;
        select month, key from facts.months where key not in (select month_key from {{ this }}) order by month
    {% endset %}
    {% set changes %}
        delete from {{ this }} where month_key not in (select key from facts.months);
        {% for month, key in run_query(stale) %}
        insert into {{ this }} select *, '{{ key }}' from ({{ '\n' ~ sql ~ '\n' }}) where month = date '{{ month }}';
        {% endfor %}
    {% endset %}
    {% call statement('main') %}{{ changes }}{% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
