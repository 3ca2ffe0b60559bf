kind: counts
models:
- alpha
- beta
questions:
- id: drink
  text: Tea or coffee?
  options: Tea|Coffee
repeats: 1
both_orders: true
plan:
  text: Count the answers in both orders.
title: Tea or coffee
