sources:
  - name: facts
    description: What Python worked out from the redacted files. Each kind declares its own tables beside its models.
    tables:
      - name: calls
        description: One row per planned slot, of every role and every run.
      - name: runs
        description: One row per run in the lab log.
      - name: months
        description: One row per month that has runs, with a key that changes whenever they do.
      - name: items
        description: One row per question or task of each study's latest configuration.
      - name: models
        description: One row per model and route that a study has ever named.
      - name: compared
        description: One row per pair of estimates that is compared.
      - name: measures
        description: One row per reply and measure, of every run.
      - name: estimated
        description: One row per estimate, with its interval and rank.
      - name: splits
        description: One row per question and column by which its study's results are split.
      - name: repeat_worths
        description: One row per model whose answers come in spells, with what a repeat of it is worth.
      - name: conversations
        description: One row per conversation of a counts or rubric study.
      - name: label_accuracy
        description: One row per labelled field and reader of replies.
      - name: label_calibration
        description: One row per share that labels may correct.
      - name: label_pairs
        description: One row per labelled field and pair of labellers.

models:
  - name: stg_runs
    description: One row per run, dropped ones too.
  - name: stg_calls
    description: One row per planned slot of an undropped run.
  - name: stg_tallies
    description: The calls of each run, dropped ones too, counted by model, route, role and sort of result.
  - name: stg_measures
    description: One row per reply and measure that counts.
  - name: stg_estimates
    description: One row per estimate, for each version of a model.
  - name: stg_items
    description: One row per study and question.
  - name: stg_models
    description: One row per study, model and route.
