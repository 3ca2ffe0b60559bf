-- Grain: one row per study and question.
select study, item, position, text, options, reframes, replaces, replaced, retired, extra
from {{ source('facts', 'items') }}
