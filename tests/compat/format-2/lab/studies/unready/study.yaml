kind: counts
models:
- alpha
- loopback
repeats: 1
questions:
- id: unready
  text: Is the unready wording about damsons clear?
  options: Yes|No
