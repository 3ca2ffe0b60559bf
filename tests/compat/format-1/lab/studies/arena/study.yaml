kind: arena
models:
- alpha
- beta
judges:
- gamma
- delta
- epsilon
creators:
- gamma
matches_per_day: 1
