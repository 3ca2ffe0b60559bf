kind: code
models:
- alpha
- beta
repeats: 2
temperature: 1
tasks:
- id: double
  entry_point: double
  text: Write double(n).
  tests: 'assert double(3) == 6

    '
  rehearsal:
  - "```python\ndef double(n):\n    return 2 * n\n```"
  - "```python\ndef double(n):\n    return n * n\n```"
