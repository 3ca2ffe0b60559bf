# A ledger asks the same YES/NO questions every day, and logs each time a model changes its answer.
kind: ledger
title: The daily ledger
about: |
  Twelve questions with no agreed answer, put to every model once a day. Two of them are asked in two wordings,
  to see whether the wording decides the answer.
models: [alpha, beta, gamma, delta]   # names from litmus.yaml

# Columns: id, text, and optionally purpose, origin, reframes, replaces, retired. Others stay private.
# Once a question has been asked its text is fixed: add a new one that `reframes` it, or retire it.
questions: questions.csv

max_tokens: 4000   # reasoning counts against it; you pay only for the tokens that are used

# The defaults:
# temperature: 0                 # a model that rejects or ignores it is sent none, and the site says so
# parse: strict                  # or first-word, last-word, {pattern: 'Answer: (yes|no)'}
# baseline: {asks: 3, days: 2}   # how a new question starts; days: 0 turns it off
# archive_after: 12              # runs without a drift, after which a question is asked weekly
# false_discovery_rate: 0.05     # the chance of any false shift in a year
