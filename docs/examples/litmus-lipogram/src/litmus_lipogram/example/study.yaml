kind: lipogram
models: [alpha, beta]
questions:
  - {id: sea, text: the sea, letter: e}
  - {id: night, text: a city at night, letter: a}
