-- Grain: one row per run and rule that it was the first to follow.
select study, day, run, rule, before, after
from {{ source('facts', 'arena_rule_changes') }}
