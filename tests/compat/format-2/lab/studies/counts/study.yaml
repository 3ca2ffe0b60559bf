kind: counts
models:
- alpha
- bravo
questions:
- id: drink
  text: Tea or coffee?
  options: Tea|Coffee
- id: fruit
  text: Name a fruit.
repeats: 2
both_orders: true
plan:
  text: Count the answers in both orders.
title: Tea or coffee
