-- Grain: one row per question.
select study, item, system, prompt, answer_key
from {{ source('facts', 'counts_prompts') }}
