-- Grain: one row per study and figure. No other model reads this one.
select study, model, benchmark, percent, source, url, position
from {{ source('facts', 'code_reported') }}
