# Each model writes nine small programs. Each program is run in a sandbox, against tests that the model never saw.
kind: code
title: Nine small programs
about: |
  Nine everyday programming tasks, each with hidden tests for the slip that is usually made in it.
  A task passes only if every test passes.
models: [alpha, beta, gamma, delta, eta]

# Your own tasks, or a file in HumanEval's format as it is: `tasks: problems.jsonl`.
tasks: tasks.yaml

temperature: 0
max_tokens: 16000   # reasoning counts against it; for a small local model, 320 is enough and much quicker

# repeats: 5        # ask each task five times and report pass@5; raise the temperature too
# cpu_s: 10         # seconds of CPU time for one solution with all its tests
# sandbox: auto     # bubblewrap where it works, otherwise wasm

# Figures from elsewhere are labelled and shown apart from what this lab measured.
# vendor_reported:
#   - {model: alpha, benchmark: HumanEval pass@1, percent: 90.2, source: "The maker's model card, March 2026"}
