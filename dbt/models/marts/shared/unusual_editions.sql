-- Grain: one row per study, unusual edition of a model, measure, condition and turn.
{{ config(materialized='view') }}

{{ edition_changes('false') }}
