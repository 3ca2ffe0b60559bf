-- Grain: one row per edition, question or condition, model, route, turn, field and value.
select labelled.* replace (coalesce(spelling, value) as value)
from ({{ label_calibration(ref('counts_totals')) }}) as labelled
left join (select study, item, folded as value, spelling from {{ ref('stg_spellings') }}) using (study, item, value)
