kind: code
models:
- alpha
- bravo
tasks:
- id: halve
  entry_point: halve
  text: Write halve(n).
  tests: 'assert halve(3) == 1.5

    '
  rehearsal:
  - "```python\ndef halve(n):\n    return n // 2\n```"
- id: double
  entry_point: double
  text: Write double(n).
  tests: 'assert double(3) == 6

    '
  rehearsal:
  - "```python\ndef double(n):\n    return 2 * n\n```"
  - "```python\ndef double(n):\n    return n * n\n```"
