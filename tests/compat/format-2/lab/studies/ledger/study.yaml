kind: ledger
models:
- alpha
- loopback
- past
questions:
- id: soup
  text: Is soup a meal?
- id: tomato
  text: Is a tomato a fruit?
- id: baker
  text: Is the baker of Quince Lane a cheat?
baseline:
  days: 0
