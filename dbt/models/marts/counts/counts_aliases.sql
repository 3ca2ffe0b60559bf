-- Grain: one row per folded spelling in the alias table that made these counts.
select study, alias, answer, version, sha256
from {{ source('facts', 'counts_spellings') }}
