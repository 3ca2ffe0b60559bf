sources:
  - name: facts
    tables:
      - name: code_verdicts
        description: One row per reply, with the verdict of its execution against the task's present tests.
      - name: code_reported
        description: One row per figure that a study quotes from elsewhere.

models:
  - name: code_board
    description: One row per edition, model and route. Editions are never pooled.
    config:
      meta: {order: [edition desc, board, pass_rate desc nulls last, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route]}}
    columns:
      - &edition {name: edition, description: The edition. Asking everything again opens a new one.}
      - &model {name: model, description: The model's name in this lab.}
      - &route {name: route, description: The route over which it was asked.}
      - {name: rank, description: "The same as `rank_best`: one more than the number of models that are clearly ahead."}
      - {name: passed, description: Tasks for which a solution passed every test.}
      - {name: tasks, description: Tasks for which a solution has a verdict.}
      - {name: k, description: The most solutions with a verdict that it has for one task.}
      - {name: pass_rate, description: "The pass rate of a single try: the mean over tasks of each task's share of passes. `pass_at_k` has that of several."}
      - {name: low, description: "The lower end of the pass rate's 95% interval, clustered by task."}
      - {name: high, description: The upper end of that interval.}
      - {name: solutions_passed, description: "Solutions that passed, over all repeats."}
      - {name: solutions, description: "Solutions with a verdict, over all repeats."}
      - {name: solutions_low, description: "The same as `low`."}
      - {name: solutions_high, description: "The same as `high`."}
      - {name: replies, description: "Replies, over all repeats."}
      - {name: well_formed, description: Replies whose code defines what was asked for.}
      - &pending {name: pending, description: Replies not yet run against the present tests. They are in no pass rate.}
      - &errors {name: errors, description: Asks for which the provider delivered no answer. They are in no pass rate.}
      - &unsent {name: unsent, description: Asks that the run stopped before sending.}
      - {name: cut_off, description: Replies that reached the output limit.}
      - {name: usd_per_1000, description: "The cost of 1,000 single tries at the full price, failures included. Empty if a reply's cost is unknown."}
      - {name: replies_without_usd, description: Replies whose cost is unknown.}
      - {name: on_usd_frontier, description: "Whether it is ranked, and no other ranked model is as cheap and as good, and better at one of the two."}
      - {name: latency_s, description: The median seconds for a reply at the standard tier.}
      - {name: output_tokens, description: "The mean tokens in a reply, reasoning included."}
      - {name: reasoning_tokens, description: "The mean tokens of reasoning, over the replies that report them."}
      - &simulated {name: simulated, description: Whether the replies are made up.}
      - {name: retired, description: "Whether the model no longer answers in this study. It then has no rank in the latest edition."}
      - {name: board, description: "What it is ranked within: its route, or the `board` that several routes share."}
      - {name: tied_with, description: "The models on its board that are neither clearly ahead nor clearly behind, joined by `|`."}
      - {name: half_price_replies, description: "Replies from a batch or the flex tier. They count at the full price, and in no latency."}
      - {name: rank_best, description: "The best place that the data allow. Empty if it has too few results to be ranked, and in the latest edition if it is retired."}
      - {name: rank_worst, description: The worst place that they allow.}

  - name: code_grid
    description: One row per edition, task, model and route.
    config:
      meta: {order: [edition desc, position, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, model, route]}}
    columns:
      - *edition
      - &item {name: item, description: The task's id.}
      - *model
      - *route
      - {name: passed, description: Solutions that passed every test.}
      - {name: solutions, description: Solutions with a verdict.}
      - *pending
      - *errors
      - *unsent
      - *simulated

  - name: code_solutions
    description: One row per planned ask, with its verdict. The reply's text is in `answers`, under the same `call`.
    config:
      meta: {order: [edition desc, position, model, route, repeat, call]}
    data_tests:
      - grain: {arguments: {columns: [call]}}
    columns:
      - *edition
      - {name: run, description: The run that planned the ask.}
      - *item
      - *model
      - *route
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: verdict, description: "`pass` or `fail`; `pending` until it has been run; `error` or `unsent` with no reply."}
      - {name: failure, description: "`assertion`, `exception`, `syntax`, `import`, `timeout`, `blocked`, `memory`, `output`, `exit`, `crash` or `no_code`."}
      - {name: sandbox, description: "Where it ran: `bubblewrap` or `wasm`."}
      - {name: truncated, description: Whether the reply was cut off at the output limit.}
      - {name: latency_s, description: The seconds that the reply took.}
      - {name: output_tokens, description: "Its tokens, reasoning included."}
      - {name: reasoning_tokens, description: "Its tokens of reasoning, where reported."}
      - {name: cost_usd, description: "US dollars. Empty is unknown, not free."}
      - *simulated
      - {name: imported, description: Whether the reply was recorded elsewhere.}
      - {name: call, description: The id of the reply's call.}
      - {name: execution, description: The id of the execution that gave the verdict.}
      - {name: service, description: "`batch` or `flex`, if the call was made at half the price, and may have waited."}

  - name: code_pass_at_k
    description: The unbiased estimate of pass@k, for each k up to the number of repeats.
    config:
      meta: {order: [edition desc, model, route, k]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route, k]}}
    columns:
      - *edition
      - *model
      - *route
      - {name: k, description: The number of tries.}
      - {name: tasks, description: Tasks with at least k solutions that have a verdict.}
      - {name: pass_rate, description: "The mean, over those tasks, of the chance that k of their solutions hold one that passes."}
      - *simulated

  - name: code_vendor_reported
    description: Figures quoted from elsewhere. This lab did not measure them, and no other table uses them.
    config:
      meta: {order: [position]}
    data_tests:
      - grain: {arguments: {columns: [study, position]}}
    columns:
      - *model
      - {name: benchmark, description: What the source says that it measured.}
      - {name: percent, description: "The vendor-reported figure, from 0 to 100."}
      - {name: source, description: Who reported it.}
      - {name: url, description: Where it was reported.}

unit_tests:
  - name: pass_at_k_draws_without_replacement
    model: code_pass_at_k
    given:
      - input: ref('code_grid')
        rows:
          - {item: a, passed: 1, solutions: 4}
          - {item: b, passed: 0, solutions: 2}
          - {item: c, passed: 0, solutions: 0}
    expect:
      rows:
        - {k: 1, tasks: 2, pass_rate: 0.125}
        - {k: 2, tasks: 2, pass_rate: 0.25}
        - {k: 3, tasks: 1, pass_rate: 0.75}
        - {k: 4, tasks: 1, pass_rate: 1}

  - name: the_board_keeps_editions_outages_and_unknown_costs_apart
    model: code_board
    given:
      - input: ref('estimates')
        rows:
          - {study: s, edition: 1, model: a, route: r, measure: passed, split_by: '', turn: 1, value: 0.25, rank_best: 1}
          - {study: s, edition: 2, model: a, route: r, measure: passed, split_by: '', turn: 1, value: 0, rank_best: 1}
      - {input: ref('stg_models'), rows: []}
      - input: ref('code_grid')
        format: csv
        rows: |
          study,edition,model,route,item,passed,solutions,pending,errors
          s,1,a,r,one,1,2,0,0
          s,1,a,r,two,0,2,0,1
          s,1,b,r,one,0,0,2,0
          s,2,a,r,one,0,1,0,0
      - input: ref('code_solutions')
        format: csv
        rows: |
          study,edition,model,route,verdict,cost_usd,latency_s
          s,1,a,r,pass,0.001,1
          s,1,a,r,fail,0.002,2
          s,1,a,r,fail,0.003,9
          s,1,a,r,fail,0,2
          s,1,a,r,error,0.004,300
          s,1,b,r,pending,0.001,
          s,1,b,r,pending,,
          s,2,a,r,fail,0,4
    expect:
      rows:
        - {edition: 1, model: a, passed: 1, tasks: 2, k: 2, pass_rate: 0.25, usd_per_1000: 2.5, latency_s: 2, on_usd_frontier: true}
        - {edition: 1, model: b, passed: 0, tasks: 0, k: 0, pass_rate: null, usd_per_1000: null, latency_s: null, on_usd_frontier: false}
        - {edition: 2, model: a, passed: 0, tasks: 1, k: 1, pass_rate: 0, usd_per_1000: 0, latency_s: 4, on_usd_frontier: true}
