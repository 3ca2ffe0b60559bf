kind: ledger
models:
- delta
baseline:
  days: 0
questions:
- id: q0
  text: Fine 0?
- id: q1
  text: Unpaid 1?
