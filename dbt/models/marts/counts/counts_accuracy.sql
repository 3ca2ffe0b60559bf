-- Grain: one row per field and reader of replies.
{{ label_accuracy(ref('counts_totals')) }}
