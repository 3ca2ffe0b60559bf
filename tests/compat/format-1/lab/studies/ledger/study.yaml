kind: ledger
models:
- alpha
- loopback
- past
questions: questions.csv
baseline:
  days: 0
