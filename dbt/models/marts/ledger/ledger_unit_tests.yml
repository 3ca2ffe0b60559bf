unit_tests:
  - name: ledger_tallies_part_at_the_first_of_the_month_and_leave_other_kinds_out
    model: stg_ledger_tallies
    given:
      - input: ref('stg_calls')
        rows:
          - {kind: ledger, role: answer, day: 2026-01-01, outcome: reply, answer: "YES"}
          - {kind: ledger, role: answer, day: 2026-01-31, outcome: reply, answer: "YES"}
          - {kind: ledger, role: answer, day: 2026-02-01, outcome: reply, answer: "YES"}
          - {kind: counts, role: answer, day: 2026-02-02, outcome: reply, answer: "YES"}
    expect:
      rows:
        - {month: 2026-01-01, calls: 2, last_day: 2026-01-31, days: 1073741825}
        - {month: 2026-02-01, calls: 1, last_day: 2026-02-01, days: 1}

  - name: ledger_spells_pass_over_errors_and_end_with_their_month
    model: stg_ledger_spell_ends
    given:
      - input: ref('stg_calls')
        rows:
          - {kind: ledger, role: answer, day: 2026-01-01, outcome: reply, answer: "YES"}
          - {kind: ledger, role: answer, day: 2026-01-02, outcome: error}
          - {kind: ledger, role: answer, day: 2026-01-03, outcome: reply, answer: "YES"}
          - {kind: ledger, role: answer, day: 2026-01-04, outcome: reply, answer: "YES"}
          - {kind: ledger, role: answer, day: 2026-01-05, outcome: reply, answer: "NO"}
          - {kind: ledger, role: answer, day: 2026-01-06, outcome: reply, answer: "NO"}
          - {kind: ledger, role: answer, day: 2026-02-01, outcome: reply, answer: "NO"}
    expect:
      rows: [{day: 2026-01-01}, {day: 2026-01-04}, {day: 2026-01-05}, {day: 2026-01-06}, {day: 2026-02-01}]

  - name: ledger_totals_leave_errors_out_and_other_in
    description: 3 YES and 2 errors is 3 of 3. Only errors, or only unsent asks, is no data and not 0%.
    model: ledger_totals
    given:
      - {input: "source('facts', 'repeat_worths')", rows: []}
      - input: ref('stg_ledger_tallies')
        rows:
          - {model: a, route: r, outcome: reply, answer: "YES", calls: 2}
          - {model: a, route: r, outcome: reply, answer: "YES", calls: 1}
          - {model: a, route: r, outcome: error, calls: 2}
          - {model: a, route: q, outcome: reply, answer: "YES", calls: 1}
          - {model: a, route: q, outcome: reply, answer: OTHER, calls: 1}
          - {model: b, route: r, outcome: error, calls: 1}
          - {model: c, route: r, outcome: unsent, calls: 1}
    expect:
      rows:
        - {model: a, route: r, replies: 3, errors: 2, unsent: 0, yes_share: 1}
        - {model: a, route: q, replies: 2, errors: 0, unsent: 0, yes_share: 0.5}
        - {model: b, route: r, replies: 0, errors: 1, unsent: 0, yes_share: null}
        - {model: c, route: r, replies: 0, errors: 0, unsent: 1, yes_share: null}

  - name: ledger_months_have_no_share_without_replies
    model: ledger_months
    given:
      - {input: "source('facts', 'repeat_worths')", rows: []}
      - input: ref('stg_ledger_tallies')
        rows:
          - {month: 2026-01-01, outcome: reply, answer: "YES", calls: 1}
          - {month: 2026-01-01, outcome: reply, answer: "NO", calls: 1}
          - {month: 2026-02-01, outcome: error, calls: 1}
    expect:
      rows:
        - {month: 2026-01-01, replies: 2, errors: 0, yes_share: 0.5}
        - {month: 2026-02-01, replies: 0, errors: 1, yes_share: null}

  - name: ledger_drifts_count_other_and_never_cross_routes
    model: ledger_drifts
    given:
      - input: ref('stg_ledger_spell_ends')
        rows:
          - {route: r, day: 2026-01-01, repeat: 0, answer: "YES", model_id: a, served_model: a1}
          - {route: r, day: 2026-01-03, repeat: 1, answer: "NO", model_id: a, served_model: a2}
          - {route: r, day: 2026-01-03, repeat: 0, answer: OTHER, model_id: a, served_model: a2}
          - {route: r, day: 2026-01-04, repeat: 0, answer: "YES", model_id: a}
          - {route: r, day: 2026-01-05, repeat: 0, answer: "NO", model_id: b}
          - {route: q, day: 2026-01-06, repeat: 0, answer: "YES", model_id: a}
    expect:
      rows:
        - {before_date: 2026-01-01, date: 2026-01-03, before: "YES", after: OTHER, version_changed: true}
        - {before_date: 2026-01-03, date: 2026-01-03, before: OTHER, after: "NO", version_changed: false}
        - {before_date: 2026-01-03, date: 2026-01-04, before: "NO", after: "YES", version_changed: null}
        - {before_date: 2026-01-04, date: 2026-01-05, before: "YES", after: "NO", version_changed: true}

  - name: ledger_latest_is_a_current_models_last_reply_among_those_of_its_version
    model: ledger_latest
    given:
      - {input: "source('facts', 'repeat_worths')", rows: []}
      - {input: "source('facts', 'ledger_usual_answers')", rows: []}
      - input: ref('stg_ledger_spell_ends')
        rows:
          - {study: s, item: q, model: a, route: r, model_id: a1, day: 2026-01-01, run_order: 1, repeat: 1, answer: "YES"}
          - {study: s, item: q, model: a, route: r, model_id: a2, day: 2026-01-01, run_order: 2, repeat: 0, answer: "NO"}
      - input: ref('ledger_totals')
        rows:
          - {study: s, item: q, model: a, route: r, "yes": 10, "no": 10, other: 0, replies: 20}
          - {study: s, item: q, model: b, route: r, "yes": 0, "no": 0, other: 0, replies: 0}
          - {study: s, item: q, model: gone, route: r}
      - input: ref('ledger_version_totals')
        rows:
          - {study: s, item: q, model: a, route: r, model_id: a1, "yes": 7, "no": 9, other: 0, replies: 16}
          - {study: s, item: q, model: a, route: r, model_id: a2, "yes": 3, "no": 1, other: 0, replies: 4}
      - input: ref('stg_models')
        rows: [{study: s, model: gone, route: r, answers: false}]
    expect:
      rows:
        - {model: a, answer: "NO", date: 2026-01-01, same: 10, same_share: null, version_same: 1, version_replies: 4}
        - {model: b, answer: null, date: null, same: 0, same_share: null, version_same: 0, version_replies: 0}

  - name: ledger_timeline_compares_neither_a_first_reply_nor_an_error
    model: ledger_timeline
    given:
      - input: ref('stg_tallies')
        rows:
          - {kind: ledger, role: answer, dropped: false, study: s, model: a, route: r, day: 2026-01-01, outcome: error, calls: 1}
          - {kind: ledger, role: answer, dropped: false, study: s, model: a, route: r, day: 2026-01-02, outcome: reply, answer: "YES", calls: 1}
          - {kind: ledger, role: answer, dropped: false, study: s, model: a, route: r, day: 2026-01-03, outcome: reply, answer: "NO", calls: 2}
      - input: ref('stg_ledger_tallies')
        rows:
          - {study: s, item: q, model: a, route: r, first_day: 2026-01-01, outcome: error}
          - {study: s, item: q, model: a, route: r, first_day: 2026-01-02, outcome: reply}
          - {study: s, item: q, model: a, route: r, first_day: 2026-01-03, outcome: reply}
          - {study: s, item: p, model: a, route: r, first_day: 2026-01-03, outcome: reply}
      - input: ref('ledger_drifts')
        rows:
          - {study: s, model: a, route: r, date: 2026-01-03}
    expect:
      rows:
        - {date: 2026-01-01, replies: 0, compared: 0, drift_share: null}
        - {date: 2026-01-02, replies: 1, compared: 0, drift_share: null}
        - {date: 2026-01-03, replies: 2, compared: 1, drift_share: 1}

  - name: ledger_questions_keep_the_unasked_and_an_outage_is_no_disagreement
    model: ledger_questions
    given:
      - {input: ref('ledger_totals'), rows: []}
      - input: ref('ledger_version_totals')
        rows: [{study: s, item: outage, replies: 2}, {study: s, item: split, replies: 2}, {study: s, item: split, replies: 2}]
      - input: source('facts', 'ledger_states')
        rows: [{study: s, item: unasked}, {study: s, item: outage}, {study: s, item: split}]
      - input: ref('stg_items')
        rows: [{study: s, item: unasked}, {study: s, item: outage}, {study: s, item: split}]
      - input: ref('ledger_latest')
        rows:
          - {study: s, item: outage, answer: "YES"}
          - {study: s, item: outage, answer: null}
          - {study: s, item: split, answer: "YES"}
          - {study: s, item: split, answer: OTHER, disagrees: true}
      - input: ref('ledger_drifts')
        rows: [{study: s, item: split}]
    expect:
      rows:
        - {item: unasked, replies: 0, drifts: 0, disagree: false}
        - {item: outage, replies: 2, drifts: 0, disagree: false}
        - {item: split, replies: 4, drifts: 1, disagree: true}
