# An arena draws head-to-head matches every day. Three judges of different makers rank the two sides, unnamed.
kind: arena
title: Daily matches
about: |
  Each day, the models with the fewest matches meet opponents from other makers, over a task or in a discussion.

# Every model needs a `maker` in litmus.yaml. Each pairing must leave three judges of different makers, one of them
# flagship and none lightweight; `litmus check` names a pairing that does not.
models: [alpha, beta, gamma, delta, epsilon, zeta, eta]
# judges: [alpha, beta, gamma, delta, epsilon]   # the pool of judges; the default is `models`
matches_per_day: 10
max_tokens: 8000   # reasoning counts against it
judge_max_tokens: 8000

# The first of these whose maker is not playing writes the task. For your own tasks, use `questions: tasks.csv` instead.
creators: [alpha, beta, gamma]
topics: [science, history, programming, cooking, ethics]

discussion_share: 0.3   # the rest are tasks
turns: 2                # for each side

# Translations are for display. Judges read the English. Each costs one call for each task and reply.
languages: [Portuguese]
translator: eta
