kind: arena
models:
- alpha
- beta
judges:
- gamma
- delta
- epsilon
matches_per_day: 1
questions:
- id: q0
  text: Argue 0?
