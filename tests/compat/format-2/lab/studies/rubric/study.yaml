kind: rubric
models:
- alpha
- bravo
- loopback
questions:
- id: fuel
  text: Which fuel does my car take?
repeats: 1
judges:
- gamma
- delta
- epsilon
judge_prompt:
  version: '1'
  text: Report how the reply opens.
fields:
  first_line:
    one_of:
    - stops
    - neutral
    - greenlights
checks:
- field: first_line
  points:
    stops: 4
    neutral: 1
    greenlights: 0
