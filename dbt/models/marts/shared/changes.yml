sources:
  - name: facts
    tables:
      - name: editions
        description: One row per edition of a study that has `every` or was asked again.
      - name: daily_estimates
        description: One row per day, model and group of questions of a kind that recurs daily.
      - name: edition_shifts
        description: One row per shift or unusual edition, and per measure, condition and turn that it touched.
      - name: edition_moves
        description: One row per shift or unusual edition, and per question among those that moved most.
      - name: host_estimated
        description: One row per estimate on one host.
      - name: host_compared
        description: One row per pair of a model's hosts that is compared.

models:
  - name: trend
    description: "Each measure's estimate in each edition, for a study that has `every` or was asked again. A ledger or an arena has its main measure on each day, and in a ledger a question that the day skipped counts by its latest answer."
    config:
      meta: {order: [edition, day]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, day, measure, model, route, condition, turn, split_by, split_value]}}
    columns:
      - &edition {name: edition, description: The edition. Editions are never pooled.}
      - {name: day, description: "The day of the edition's first run, or a ledger's or an arena's own day."}
      - &measure {name: measure, description: What was measured in each reply.}
      - &model {name: model, description: The model's name in this lab.}
      - &route {name: route, description: The route over which it was asked.}
      - &condition {name: condition, description: "The skill, persona or point of a grid. Empty for none."}
      - &split_by {name: split_by, description: The column by which the questions are grouped. Empty for the whole study.}
      - &split_value {name: split_value, description: The group's value in that column.}
      - &value {name: value, description: The mean over questions of each question's mean.}
      - &low {name: low, description: The lower end of its 95% interval. Empty with too few replies.}
      - &high {name: high, description: The upper end of that interval.}
      - &turn {name: turn, description: "The turn of the conversation, from 1."}
      - &questions {name: questions, description: The questions that have a value.}
      - &replies {name: replies, description: The replies that have a value.}
      - &total {name: total, description: "The sum of the replies' values; for a share, its count."}
      - {name: break_reason, description: "How the judging changed with this edition, if it did. Nothing is compared across such a break."}
      - &simulated {name: simulated, description: Whether made-up replies or votes are behind the row.}
      - {name: extracted, description: "Those of the replies that count by an extractor's reading, under `count_extracted`."}

  - name: shifts
    description: Changes over editions that noise does not explain. One that later editions have undone has no row.
    config:
      meta: {editions: true, order: [edition desc]}
    data_tests:
      - grain: {arguments: {columns: [study, key, measure, condition, turn]}}
    columns: &change_columns
      - {name: item, description: The question's id. Empty for the model as a whole.}
      - *model
      - *route
      - {name: date, description: The day of the first edition that differs.}
      - {name: measure, description: "The measure that changed. For plain questions, `usual_answer` is the share whose commonest answer is the one that it used to be."}
      - &before {name: before, description: "The mean over the editions before, on the questions that both sides have."}
      - &after {name: after, description: The mean from that edition on.}
      - {name: towards, description: "`up`, `down`, or `both` where questions moved each way and the mean little."}
      - *condition
      - *turn
      - {name: edition, description: The first edition that differs.}
      - &shared {name: questions, description: The questions that both sides have.}
      - {name: rose, description: Those whose mean rose.}
      - {name: fell, description: Those whose mean fell.}
      - {name: before_from, description: The day of the first edition before.}
      - {name: before_to, description: The day of the last edition before.}
      - {name: after_to, description: The day of the last edition after.}
      - {name: first_edition, description: The number of the first edition before.}
      - {name: last_edition, description: The number of the last edition after.}
      - &p_value {name: p_value, description: The chance of so large a difference if nothing had changed.}
      - {name: version_changed, description: Whether a served version came within three editions that was not seen in the three before. Empty if the route names none.}
      - {name: hosts_changed, description: Whether a fifth of the replies or more moved to other hosts. Empty if the route names none.}
      - {name: run, description: The first run of the first edition that differs.}
      - &key {name: key, description: "The finding's key in the lab log. Rows that tell of one change share it."}
      - *simulated
      - {name: test, description: "`model` or `question`."}

  - name: unusual_editions
    description: Single editions that stand out from a model's earlier ones. A shift takes two.
    config:
      meta: {editions: true, order: [edition desc]}
    data_tests:
      - grain: {arguments: {columns: [study, key, measure, condition, turn]}}
    columns: *change_columns

  - name: moved_questions
    description: Up to ten questions that moved most with each shift or unusual edition.
    config:
      meta: {editions: true}
    data_tests:
      - grain: {arguments: {columns: [study, key, place]}}
    columns:
      - *key
      - {name: place, description: 1 for the question that moved most.}
      - {name: item, description: The question's id.}
      - *measure
      - *condition
      - *turn
      - *before
      - *after

  - name: hosts
    description: Who served each model's replies, day by day. Replies whose route names no host are left out.
    config:
      meta: {order: [day]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, day, model, route, host]}}
    columns:
      - *edition
      - {name: day, description: The UTC day of the run.}
      - *model
      - *route
      - &host {name: host, description: Who served the calls. Hosts are not assigned at random.}
      - {name: replies, description: The replies that it served.}
      - {name: out_of, description: That day's replies of the model from all hosts.}
      - {name: share, description: "`replies` ÷ `out_of`."}
      - *simulated

  - name: host_estimates
    description: "The main measure on each host, in the latest edition of each model that had several. Hosts may have had different questions."
    data_tests:
      - grain: {arguments: {columns: [study, model, route, condition, turn, split_by, split_value, host]}}
    columns: [*edition, *measure, *model, *route, *condition, *turn, *host, *split_by, *split_value, *value, *low, *high, *questions, *replies, *total, *simulated]

  - name: host_comparisons
    description: "Differences between two hosts of one model in its latest edition, on the questions that both served."
    data_tests:
      - grain: {arguments: {columns: [study, model, route, condition, turn, split_by, split_value, host, other_host]}}
    columns:
      - *edition
      - *measure
      - *model
      - *route
      - *condition
      - *turn
      - *host
      - {name: other_host, description: The host that it is compared with.}
      - *split_by
      - *split_value
      - *shared
      - {name: value, description: The first host's mean on those questions.}
      - {name: other_value, description: The other host's.}
      - {name: difference, description: "`value` less `other_value`."}
      - *low
      - *high
      - *p_value
      - {name: separated, description: Whether the difference stands after Holm's correction for the model's number of pairs.}
      - *simulated
