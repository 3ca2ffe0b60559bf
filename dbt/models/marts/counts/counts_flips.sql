-- Grain: one row per conversation.
{{ flips('counts') }}
