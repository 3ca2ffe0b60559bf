-- Grain: one row per study, shift that stands, measure, condition and turn.
{{ config(materialized='view') }}

{{ edition_changes('true') }}
