kind: counts
models:
- beta
repeats: 1
questions:
- id: q0
  text: Unpaid 0?
