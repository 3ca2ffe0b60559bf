-- Grain: one row per conversation.
{{ flips('rubric') }}
