-- Grain: one row per edition, question or condition, model, route, turn, field and value.
{{ label_calibration(ref('rubric_board')) }}
