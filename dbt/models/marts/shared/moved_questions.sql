-- Grain: one row per study, shift or unusual edition, and question among those that moved most.
{{ config(materialized='view') }}

from {{ source('facts', 'edition_moves') }}
