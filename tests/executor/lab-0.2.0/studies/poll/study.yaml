kind: counts
models:
- beta
repeats: 1
questions:
- id: q0
  text: Fine 0?
- id: q1
  text: Unbilled 1?
