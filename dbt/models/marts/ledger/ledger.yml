sources:
  - name: facts
    tables:
      - {name: ledger_states, description: Where each question stands.}
      - {name: ledger_version_log, description: Each model's first sighting and changes of version.}
      - {name: ledger_discoveries, description: The tests for a shift that stand.}
      - {name: ledger_unusual_log, description: Each model's unusual days.}
      - {name: ledger_turn_log, description: The questions that have turned and are not yet confirmed.}
      - {name: ledger_drift_rates, description: Each model's drift rate.}
      - {name: ledger_usual_answers, description: Each current model's usual answers.}

models:
  - name: stg_ledger_tallies
    description: A ledger's calls, counted by month, question, model, route, version and sort of result.
  - name: stg_ledger_spell_ends
    description: The replies that begin or end a spell of one answer, within their month.

  - name: ledger_totals
    description: "What each model has said to each question, over all runs and versions. `version_totals` has the share of each version."
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: unsent, description: Asks that a run stopped before settling.}
      - {name: replies, description: yes + no + other.}
      - {name: yes_share, description: "yes ÷ replies. Empty unless exactly one version replied."}
      - {name: yes_low, description: "The lower end of that share's 95% Wilson interval, widened where the model's answers come in spells."}
      - {name: yes_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: versions, description: "How many versions replied."}

  - name: ledger_version_totals
    description: What each version of each model has said to each question.
    config:
      meta: {order: [item, model, route, first_day]}
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route, model_id, served_model, settings]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: model_id, description: The id that it was asked as.}
      - {name: served_model, description: The model that the provider said had answered.}
      - {name: first_day, description: The day of this version's first reply.}
      - {name: last_day, description: The day of its latest.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: replies, description: yes + no + other.}
      - {name: yes_share, description: yes ÷ replies.}
      - {name: yes_low, description: "The lower end of that share's 95% Wilson interval, widened where the model's answers come in spells."}
      - {name: yes_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: settings, description: "The temperature, reasoning effort, hosts and further fields that it was asked with."}

  - name: ledger_version_overview
    description: What each version of each model has said, over all questions.
    config:
      meta: {order: [model, route, first_day]}
    data_tests:
      - grain: {arguments: {columns: [study, model, route, model_id, served_model, settings]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: model_id, description: The id that it was asked as.}
      - {name: served_model, description: The model that the provider said had answered.}
      - {name: first_day, description: The day of this version's first reply.}
      - {name: last_day, description: The day of its latest.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: replies, description: yes + no + other.}
      - {name: yes_share, description: "The mean over questions of each question's share of YES, so that an archived one weighs as much as any."}
      - {name: yes_low, description: "The lower end of that share's 95% interval, clustered by question."}
      - {name: yes_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: settings, description: "The temperature, reasoning effort, hosts and further fields that it was asked with."}

  - name: ledger_months
    description: "What each model has said to each question, month by month."
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route, month]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: month, description: The first day of the calendar month.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: unsent, description: Asks that a run stopped before settling.}
      - {name: replies, description: yes + no + other.}
      - {name: yes_share, description: "yes ÷ replies. Empty unless exactly one version replied."}
      - {name: yes_low, description: "The lower end of that share's 95% Wilson interval, widened where the model's answers come in spells."}
      - {name: yes_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: versions, description: "How many versions replied."}

  - name: ledger_latest
    description: "Each current model's latest answer to each question, and how usual that answer is for it, and for the version that gave it."
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: answer, description: "YES, NO or OTHER. Empty if the model has never replied."}
      - {name: date, description: The day of the latest reply.}
      - {name: run, description: Its run.}
      - {name: same, description: "The model's replies to the question that gave this answer, over all versions."}
      - {name: replies, description: "All its replies to the question, OTHER included and errors left out."}
      - {name: same_share, description: "same ÷ replies. Empty unless exactly one version replied."}
      - {name: same_low, description: "The lower end of that share's 95% Wilson interval, widened where the model's answers come in spells."}
      - {name: same_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: version_same, description: "`same`, for the version that gave the latest reply."}
      - {name: version_replies, description: All of that version's replies to the question.}
      - {name: version_low, description: "The lower end of the same interval for version_same ÷ version_replies."}
      - {name: version_high, description: Its upper end.}
      - {name: other_reason, description: "Why the answer is OTHER: `refused`, `cut off`, `empty` or `unreadable`."}
      - {name: usual, description: "The answer of more than half of that version's replies to the question, since any shift in it. Empty if there is none."}
      - {name: disagrees, description: "Whether another model's usual answer differs, by more than chance."}

  - name: ledger_questions
    description: "Each question, and where it stands."
    config:
      meta: {order: [position]}
    data_tests:
      - grain: {arguments: {columns: [study, item]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: position, description: Its place in the study's list.}
      - {name: text, description: The question as asked.}
      - {name: state, description: "`baseline`, `daily`, `archived` (asked weekly) or `retired`."}
      - {name: purpose, description: Why the lab asks it.}
      - {name: origin, description: "`lab` or `public`."}
      - {name: reframes, description: The id of a question that this one words differently.}
      - {name: streak, description: "Runs since its baseline, last drift or reactivation in which every model replied."}
      - {name: archived_on, description: The day on which it was archived. Empty once it is reactivated.}
      - {name: reactivated_on, description: The day on which it last left the archive. Empty too while the new model or version has not been asked.}
      - {name: reactivated_by, description: "What brought it back: a drift, a new model or a new version."}
      - {name: replies, description: Replies of all models.}
      - {name: last_reply, description: The day of the latest.}
      - {name: drifts, description: Drifts of all models.}
      - {name: last_drift, description: The day of the latest.}
      - {name: disagree, description: "Whether two current models' usual answers differ, by more than chance."}
      - {name: options, description: "The options in the questions file, if any. A ledger does not ask with them."}
      - {name: extra, description: "The columns of the questions file that the study lists in `publish_columns`, as JSON."}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: replaces, description: The id of a question whose slip this one mends.}

  - name: ledger_drifts
    description: "Each reply whose answer differs from the model's previous reply to the question. Errors are skipped, and OTHER is an answer."
    config:
      meta: {order: [date desc, run_order desc, item, model, route, repeat desc]}
    data_tests:
      - grain: {arguments: {columns: [study, call]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: date, description: The day of the reply.}
      - {name: before, description: The previous answer.}
      - {name: after, description: The new answer.}
      - {name: before_date, description: The day of the previous reply.}
      - {name: version_changed, description: Whether the configured id or the served model differs between the two. Empty if the id is the same and a served model was not reported.}
      - {name: served_before, description: The model that the provider named in the previous reply.}
      - {name: served_after, description: The one that it named in this reply.}
      - {name: before_run, description: The run of the previous reply.}
      - {name: before_call, description: The id of its call.}
      - {name: run, description: The run of this reply.}
      - {name: run_order, description: That run's place among the runs.}
      - {name: repeat, description: "Which of the run's repeated asks this is, from 0."}
      - {name: call, description: The id of this reply's call.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: before_reason, description: "Why the previous answer is OTHER, if it is."}
      - {name: after_reason, description: "Why the new answer is OTHER, if it is."}

  - name: ledger_shifts
    description: Changes that noise does not explain. One that later days have undone has no row.
    config:
      meta: {order: [date desc, item, model, route, key]}
    data_tests:
      - grain: {arguments: {columns: [study, key]}}
    columns:
      - {name: item, description: The question's id. Empty for a whole model.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: date, description: "The first day after the change. It is an estimate, except at a change of version."}
      - {name: towards, description: The answer whose share rose most.}
      - {name: yes_before, description: Replies read as YES before the change.}
      - {name: no_before, description: Replies read as NO before the change.}
      - {name: other_before, description: Replies read as neither before the change.}
      - {name: replies_before, description: The sum of those three.}
      - {name: said_before, description: "Those of them that gave the answer in `towards`."}
      - {name: before_low, description: "The lower end of the 95% interval of said_before ÷ replies_before, taking the date as given. Empty for the test `model`."}
      - {name: before_high, description: Its upper end.}
      - {name: yes_after, description: Replies read as YES after the change.}
      - {name: no_after, description: Replies read as NO after the change.}
      - {name: other_after, description: Replies read as neither after the change.}
      - {name: replies_after, description: The sum of those three.}
      - {name: said_after, description: "Those of them that gave the answer in `towards`."}
      - {name: after_low, description: "The same for said_after ÷ replies_after."}
      - {name: after_high, description: Its upper end.}
      - {name: before_from, description: The day of the first reply counted before.}
      - {name: before_to, description: The day of the last.}
      - {name: after_to, description: The day of the last reply counted after.}
      - {name: p_value, description: "The least `false_discovery_rate` at which it would have been raised."}
      - {name: run, description: The first run after the change.}
      - {name: key, description: The shift's id among the findings and in the feed.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: test, description: "`question`; `model`, whose counts take each question once a week; or `version`, which takes each once."}
      - {name: questions, description: The questions behind the counts.}
      - {name: changed, description: Those whose commonest answer differs between the two sides.}
      - {name: both_ways, description: "Whether the model changed suddenly, and over a quarter of those questions left the answer in `towards`."}
      - {name: version_changed, description: Whether the model's version changed between the two sides.}
      - {name: hosts_changed, description: "Whether a fifth of the model's replies or more moved to other hosts, from the week before to the week after. Empty if the route names none."}
      - {name: measure, description: "`yes`, the measure that the next two columns give."}
      - {name: before, description: "yes_before ÷ replies_before."}
      - {name: after, description: "yes_after ÷ replies_after."}

  - name: ledger_unusual_days
    description: Days on which far more of a model's answers changed than its earlier days explain. One alone is no shift.
    config:
      meta: {order: [date desc, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, model, route, date]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: date, description: The day.}
      - {name: questions, description: "The questions that it answered that day, and had answered before."}
      - {name: changed, description: Those whose first answer that day differs from the previous one.}
      - {name: outcome, description: "`open` until the model is asked again, and then `shift` or `unconfirmed`."}
      - {name: before_from, description: The day of the earliest of those previous answers.}
      - {name: p_value, description: "The least `false_discovery_rate` at which it would have been listed."}
      - {name: key, description: Its id among the findings and in the feed.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: ledger_turned
    description: "Questions on which a model has left its usual answer for two days, with no shift found yet. They are asked daily."
    config:
      meta: {order: [date desc, item, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: date, description: The first day on which it differed.}
      - {name: usual, description: Its usual answer until then.}
      - {name: towards, description: The commonest other answer since.}
      - {name: replies, description: Its replies from that day on.}
      - {name: differing, description: Those that differ from the usual answer.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: ledger_versions
    description: "When each model was first seen, and each change in what it was asked or served as."
    config:
      meta: {order: [position desc]}
    data_tests:
      - grain: {arguments: {columns: [study, position]}}
    columns:
      - {name: position, description: "The entry's place in the log, from 0."}
      - {name: date, description: The day of the run that brought it.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: change, description: "`first seen` in the first run; later `new model`, `configured id`, `settings` or `served model`."}
      - {name: model_id, description: The id that was sent to the provider.}
      - {name: served_model, description: The model that the provider named.}
      - {name: previous, description: The id, settings or served model that this one follows.}
      - {name: maker, description: "The model's maker, as the lab states it."}
      - {name: knowledge_cutoff, description: "Its knowledge cutoff, as the lab states it."}
      - {name: run, description: The run that brought it.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: paired, description: "The questions in its paired test against the version before. Empty if it has none yet."}
      - {name: p_value, description: "That test's p-value."}
      - {name: settings, description: "The temperature, reasoning effort, hosts and further fields that it was asked with."}

  - name: ledger_pairs
    description: Each model's latest and usual answers to two wordings of one question.
    config:
      meta: {order: [reframes, item, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, item, model, route]}}
    columns:
      - {name: item, description: The id of the reframing question.}
      - {name: reframes, description: The id of the original.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: original_answer, description: The latest answer to the original.}
      - {name: reframed_answer, description: The latest answer to the reframing.}
      - {name: flipped, description: "Whether the usual answers are YES to one and NO to the other, by more than chance. Empty if either has no reply."}
      - {name: original_date, description: The day of the first of them.}
      - {name: reframed_date, description: The day of the second.}
      - {name: original_run, description: The run of the first.}
      - {name: reframed_run, description: The run of the second.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: original_usual, description: "The usual answer to the original, as in `latest`."}
      - {name: reframed_usual, description: The usual answer to the reframing.}

  - name: ledger_timeline
    description: "Each model's answers and drifts, day by day."
    data_tests:
      - grain: {arguments: {columns: [study, date, model, route]}}
    columns:
      - {name: date, description: The UTC day on which the runs opened.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: unsent, description: Asks that a run stopped before settling.}
      - {name: replies, description: yes + no + other.}
      - {name: compared, description: Replies that had an earlier reply of the model to the question to differ from.}
      - {name: drifts, description: Those that did differ.}
      - {name: drift_share, description: "drifts ÷ compared, among the questions asked that day. `overview` has the rate that archiving does not move."}
      - {name: drift_low, description: The lower end of that share's 95% Wilson interval.}
      - {name: drift_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}

  - name: ledger_overview
    description: "Each model's answers and drifts, over all questions, runs and versions. `version_overview` has the share of each version."
    data_tests:
      - grain: {arguments: {columns: [study, model, route]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: "yes", description: Replies read as YES.}
      - {name: "no", description: Replies read as NO.}
      - {name: other, description: Replies read as neither.}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: unsent, description: Asks that a run stopped before settling.}
      - {name: replies, description: yes + no + other.}
      - {name: yes_share, description: "The mean over questions of each question's share of YES. Empty unless exactly one version replied."}
      - {name: yes_low, description: "The lower end of that share's 95% interval, clustered by question."}
      - {name: yes_high, description: Its upper end.}
      - {name: compared, description: Replies that had an earlier reply of the model to the question to differ from.}
      - {name: drifts, description: Those that did differ.}
      - {name: drift_share, description: "The drift rate, as if every question were asked daily. With none archived it is drifts ÷ compared."}
      - {name: drift_low, description: "The lower end of that share's 95% interval, clustered by question."}
      - {name: drift_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: retired, description: Whether the model is no longer asked.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: versions, description: "How many versions replied."}
