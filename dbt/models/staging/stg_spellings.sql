-- Grain: one row per study, question and folded answer that a published reply spells.
{{ config(materialized='table') }}

select study, item, coalesce(extracted, answer) as folded, spelling
from {{ ref('stg_calls') }}
where spelling is not null
group by study, item, folded, spelling
-- The commonest spelling, and of two, the one with the earlier capitals.
qualify row_number() over (partition by study, item, folded order by count(*) desc, spelling) = 1
