-- Grain: one row per study and question.
select study, item, position, text, options, reframes, retired, extra
from {{ source('facts', 'items') }}
