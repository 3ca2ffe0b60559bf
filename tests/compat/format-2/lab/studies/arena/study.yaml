kind: arena
models:
- alpha
- bravo
judges:
- gamma
- delta
- epsilon
creators:
- gamma
matches_per_day: 1
