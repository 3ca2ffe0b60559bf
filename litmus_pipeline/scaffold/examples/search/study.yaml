# With web search, a study also records the sources that each reply cites.
kind: counts
title: What do models recommend, and on whose word?
about: Each week the models may search the web, and are asked what to buy. We count the brands and the sources.
models: [alpha, beta, gamma]   # over `openrouter`, `anthropic` or `openai-responses`
questions: questions.csv
answer: names                  # each reply is read as a list of names
search: true
max_searches: 3                # for one answer. Each is paid for, and so are the pages that it brings in
every: week
repeats: 5
max_tokens: 4000               # reasoning counts against it; you pay only for the tokens that are used
