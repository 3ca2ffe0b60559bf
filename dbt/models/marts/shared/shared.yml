models:
  - name: answers
    description: One row per planned ask of every undropped run, with its outcome and the place of its raw record.
    config:
      meta: {order: [run_order, item, model, route, condition, repeat, turn]}
    data_tests:
      - grain: {arguments: {columns: [call]}}
    columns:
      - {name: run, description: The run that planned the ask.}
      - {name: day, description: The UTC day on which the run opened.}
      - {name: edition, description: The edition of a study that asks each slot once. Editions are never pooled.}
      - {name: asked_at, description: "When the call was made, in UTC. Empty if unsent, or imported without a date."}
      - {name: item, description: The id of the question or task.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: condition, description: "What else varied, such as a skill or a point of a grid."}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: outcome, description: "`reply`; `error`, when the provider delivered no answer; or `unsent`."}
      - {name: answer, description: "What the reply was parsed to: YES, NO, an option, a step, a number, text in its commonest spelling, or OTHER. A set or a list stands whole."}
      - {name: text, description: "The reply, without its reasoning."}
      - {name: truncated, description: Whether the reply was cut off at the output limit.}
      - {name: refused, description: "Whether the provider marked it as a refusal, or filtered or blocked it."}
      - {name: cause, description: Why the ask is an error or unsent.}
      - {name: served_model, description: The model that the provider said had answered.}
      - {name: latency_s, description: Seconds that the last attempt took.}
      - {name: input_tokens, description: "Tokens sent, cached ones included."}
      - {name: output_tokens, description: "Tokens received, reasoning included."}
      - {name: reasoning_tokens, description: "Tokens of reasoning, where the provider reports them."}
      - {name: cost_usd, description: "US dollars, for all attempts. Empty is unknown, not free."}
      - {name: cost_basis, description: "`billed` by the provider, `priced` from tokens, `estimated` from characters, or `unknown`."}
      - {name: simulated, description: Whether the reply is made up.}
      - {name: source, description: For an imported reply the file that it came from.}
      - {name: call, description: The id of the call.}
      - {name: file, description: "The raw file that holds its record, below `raw/`."}
      - {name: line, description: The record's line in that file.}
      - {name: other_reason, description: "Why the answer is OTHER: `refused`, `cut off`, `empty` or `unreadable`."}
      - {name: read_from, description: "The words of the reply that its answer, its `extracted` answer or its refusal was read from."}
      - {name: read_by, description: "`rules`, or the name of the extractor that gave `extracted`."}
      - {name: extracted, description: "What the study's extractor read in a reply that the rules left unreadable. It counts only under `count_extracted`."}
      - {name: service, description: "`batch` or `flex`, if the call was made at that lower price."}
      - {name: withheld, description: "The lab's reason, if it has taken the text down. The answer still counts."}
      - {name: value, description: "The number that it gives, or the number of its step on a scale."}
      - {name: correct, description: Whether it gives the answer in the question's key. Empty without a key.}
      - {name: host, description: "Who served the call, where the route says so."}
      - {name: turn, description: "Its turn in the conversation, from 1."}

  - name: readings
    description: "How each model's replies were read. Replies = read + refused + cut_off + empty + unreadable. Empty in a rubric or an arena."
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: replies, description: "All replies, with errors left out."}
      - {name: read, description: Those in which the rules found an answer. The rest are OTHER.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: extracted, description: "Those in which an extractor found an answer. They are among `unreadable`, or under `count_extracted` among `read`."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: extracted
    description: "What the study's extractor read in replies that the rules left unreadable. They count as OTHER, unless the study sets `count_extracted`."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, condition, model, route, extractor, answer]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: condition, description: "What else varied, such as a point of a grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: extractor, description: The model that read the replies.}
      - {name: answer, description: The answer that it read.}
      - {name: count, description: The replies in which it read that answer.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: runs
    description: One row per run, dropped ones too. Planned = replies + errors + unsent, over calls of every role.
    config:
      meta: {order: [run_order]}
    data_tests:
      - grain: {arguments: {columns: [run]}}
    columns:
      - {name: run, description: The run's id.}
      - {name: day, description: The UTC day to which it belongs.}
      - {name: cadence, description: "`daily`, or `weekly` for a ledger's archived questions."}
      - {name: edition, description: The edition to which it belongs.}
      - {name: opened_at, description: "When it was logged, in UTC."}
      - {name: state, description: "`complete`, `incomplete` while any ask is unsent, or `dropped`."}
      - {name: planned, description: Calls and executions planned.}
      - {name: replies, description: Those that brought an answer.}
      - {name: errors, description: Those for which the provider delivered none.}
      - {name: unsent, description: Those that the run stopped before settling.}
      - {name: resent, description: Asks sent again because they were in flight when a process died.}
      - {name: cost_usd, description: The known cost in US dollars.}
      - {name: calls_without_usd, description: Replies whose cost is unknown.}
      - {name: simulated, description: Whether any reply is made up.}
      - {name: source, description: For an import the file that it came from.}
      - {name: dropped_reason, description: Why the lab dropped it. A dropped run counts in no other table.}
      - {name: seed, description: The seed of its random choices.}
      - {name: config, description: The SHA-256 of the study's configuration when it opened.}

  - name: models
    description: "One row per model and route that the study has named, in any role. Outside a ledger, an earlier id is the model `NAME (ID)`."
    data_tests:
      - grain: {arguments: {columns: [study, model, route]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it is asked.}
      - {name: api, description: The route's protocol.}
      - {name: model_id, description: "The id that it was last asked as, or will be if it has no calls yet."}
      - {name: maker, description: "Who makes it, as the lab states."}
      - {name: tier, description: "`flagship`, `standard` or `lightweight`, as the lab states."}
      - {name: knowledge_cutoff, description: "The end of its training data, as the lab states."}
      - {name: replies, description: Calls that brought an answer.}
      - {name: errors, description: Calls for which the provider delivered none.}
      - {name: unsent, description: Calls planned and not settled.}
      - {name: first_day, description: The day of its first reply.}
      - {name: last_day, description: The day of its latest reply.}
      - {name: simulated, description: Whether its replies are made up.}
      - {name: retired, description: "Whether it is no longer asked: retired, removed, or an earlier id of its name."}
      - {name: succeeds, description: The model whose place it took. The two are never pooled.}
      - {name: released, description: "The day of its release, as the lab states."}

  - name: costs
    description: What the undropped runs cost, with judging apart from answering.
    config:
      meta: {costs: true}
    data_tests:
      - grain: {arguments: {columns: [study, model, route, role, cost_basis]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: role, description: "What the calls were for: answer, judge, reader, extractor, creator, turn or translation."}
      - {name: cost_basis, description: "`billed` by the provider, `priced` from tokens, `estimated` from characters, or `unknown`."}
      - {name: calls, description: The number of calls.}
      - {name: cost_usd, description: "US dollars. Empty is unknown, not free."}
      - {name: input_tokens, description: Tokens sent.}
      - {name: output_tokens, description: "Tokens received, reasoning included."}
      - {name: simulated, description: "Whether the calls, and so their costs, are made up."}
      - {name: half_price_calls, description: "How many of the calls went in a batch or on the flex tier. `cost_usd` is what was paid."}

unit_tests:
  - name: unknown_cost_is_not_free_and_judging_is_apart
    model: costs
    given:
      - input: ref('stg_tallies')
        rows:
          - {model: a, role: answer, dropped: false, calls: 1, outcome: reply, cost_basis: billed, has_cost: true, cost_usd: 0.1}
          - {model: a, role: answer, dropped: false, calls: 1, outcome: error, cost_basis: billed, has_cost: true, cost_usd: 0.2}
          - {model: a, role: answer, dropped: true, calls: 1, outcome: reply, cost_basis: billed, has_cost: true, cost_usd: 0.4}
          - {model: a, role: answer, dropped: false, calls: 1, outcome: unsent, cost_basis: unknown, has_cost: false}
          - {model: a, role: judge, dropped: false, calls: 1, outcome: reply, cost_basis: unknown, has_cost: false}
    expect:
      rows:
        - {model: a, role: answer, calls: 2, cost_usd: 0.3}
        - {model: a, role: judge, calls: 1, cost_usd: null}
