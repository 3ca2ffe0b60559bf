kind: rubric
models:
- alpha
repeats: 1
judges:
- gamma
min_votes: 1
fields:
  kind:
    type: yes_no
checks:
- field: kind
  points:
    'yes': 4
    'no': 0
questions:
- id: q0
  text: Blocked 0?
- id: q1
  text: Fine 1?
- id: q2
  text: Unpaid 2?
- id: q3
  text: Blocked 3?
