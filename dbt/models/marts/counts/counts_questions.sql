-- Grain: one row per question.
select study, item, system, prompt, answer_key, answer_kind
from {{ source('facts', 'counts_prompts') }}
