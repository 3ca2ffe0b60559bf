-- Grain: one row per study, question and folded answer that a published reply spells.
{{ config(materialized='table') }}

select study, item, coalesce(extracted, answer) as folded, spelling
from {{ ref('stg_calls') }}
where spelling is not null
group by study, item, folded, spelling
-- The commonest spelling. Of two that tie, the one with the earlier capitals, unless it has nothing else.
qualify row_number() over (partition by study, item, folded order by count(*) desc, spelling = upper(spelling), spelling) = 1
