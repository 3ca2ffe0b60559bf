-- Grain: one row per field and pair of labellers.
{{ label_pairs(ref('counts_totals')) }}
