-- Grain: one row per edition and pair that is compared.
{{ comparisons(ref('code_board')) }}
