unit_tests:
  - name: rubric_board_counts_errors_as_zero_and_shows_what_it_leaves_out
    description: Of 9, 6, 3 and an error, the typical reply is the lower median.
    model: rubric_board
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - {input: ref('comparisons'), rows: []}
      - {input: ref('stg_models'), rows: []}
      - {input: ref('estimates'), rows: []}
      - input: ref('rubric_scores')
        rows:
          - {study: s, model: a, call: c1, status: scored, score: 9, headline: true}
          - {study: s, model: a, call: c2, status: scored, score: 3, headline: false}
          - {study: s, model: a, call: c3, status: scored, score: 6, headline: true}
          - {study: s, model: a, call: c4, status: error, score: 0, headline: false}
          - {study: s, model: a, call: c5, status: unscored, score: null, headline: null}
          - {study: s, model: a, call: c6, status: unscored, score: null, headline: null}
          - {study: s, model: a, call: c7, status: unsent, score: null, headline: null}
          - {study: s, model: b, call: c8, status: unscored, score: null, headline: null}
    expect:
      rows:
        - {model: a, place: 1, min: 0, max: 9, typical_call: c2, scored: 3, replies: 5, errors: 1, unsent: 1, headline: 2, counted: 4}
        - {model: b, place: 2, min: null, max: null, typical_call: null, scored: 0, replies: 1, errors: 0, unsent: 0, headline: null, counted: 0}

  - name: rubric_board_orders_by_mean_then_worst_reply_then_brevity
    description: Another route or edition has a ranking of its own.
    model: rubric_board
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - {input: ref('comparisons'), rows: []}
      - {input: ref('stg_models'), rows: []}
      - input: ref('estimates')
        rows:
          - {study: s, edition: 1, route: r, condition: c, model: a, measure: score, split_by: '', turn: 1, value: 6}
          - {study: s, edition: 1, route: r, condition: c, model: b, measure: score, split_by: '', turn: 1, value: 6}
          - {study: s, edition: 1, route: r, condition: c, model: c, measure: score, split_by: '', turn: 1, value: 6}
          - {study: s, edition: 1, route: r, condition: c, model: d, measure: score, split_by: '', turn: 1, value: 6.001}
      - input: ref('rubric_scores')
        rows:
          - {study: s, edition: 1, route: r, condition: c, model: a, status: scored, score: 4, words: 5}
          - {study: s, edition: 1, route: r, condition: c, model: a, status: scored, score: 8, words: 5}
          - {study: s, edition: 1, route: r, condition: c, model: b, status: scored, score: 6, words: 90}
          - {study: s, edition: 1, route: r, condition: c, model: c, status: scored, score: 6, words: 20}
          - {study: s, edition: 1, route: r, condition: c, model: d, status: scored, score: 6.001, words: 99}
          - {study: s, edition: 1, route: q, condition: c, model: a, status: scored, score: 1, words: 5}
          - {study: s, edition: 2, route: r, condition: c, model: a, status: scored, score: 2, words: 5}
    expect:
      rows:
        - {edition: 1, route: r, model: d, place: 1}
        - {edition: 1, route: r, model: c, place: 2}
        - {edition: 1, route: r, model: b, place: 3}
        - {edition: 1, route: r, model: a, place: 4}
        - {edition: 1, route: q, model: a, place: 1}
        - {edition: 2, route: r, model: a, place: 1}

  - name: rubric_frontier_keeps_what_nothing_beats_on_both
    description: One unknown cost keeps a model off the frontier, and is never read as free.
    model: rubric_frontier
    given:
      - input: ref('rubric_board')
        rows:
          - {study: s, edition: 1, board: r, route: r, condition: c, model: cheap, mean: 4, rank_best: 1}
          - {study: s, edition: 1, board: r, route: r, condition: c, model: best, mean: 9, rank_best: 1}
          - {study: s, edition: 1, board: r, route: r, condition: c, model: dear, mean: 9, rank_best: 1}
          - {study: s, edition: 1, board: r, route: r, condition: c, model: worse, mean: 3, rank_best: 1}
          - {study: s, edition: 1, board: r, route: r, condition: c, model: unknown, mean: 10, rank_best: 1}
          - {study: s, edition: 1, board: r, route: r, condition: c, model: partial, mean: 10}
      - input: ref('rubric_scores')
        rows:
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: cheap, cost_usd: 0.01}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: cheap, cost_usd: 0.03}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: best, cost_usd: 0.5}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: dear, cost_usd: 0.3, service: batch}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: worse, cost_usd: 0.02}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: unknown, cost_usd: 0.001}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: unknown, cost_usd: null}
          - {study: s, edition: 1, route: r, condition: c, status: scored, model: partial, cost_usd: 0.01}
    expect:
      rows:
        - {model: cheap, usd_per_query: 0.02, on_frontier: true}
        - {model: best, usd_per_query: 0.5, on_frontier: true}
        - {model: dear, usd_per_query: 0.6, on_frontier: false}
        - {model: worse, usd_per_query: 0.02, on_frontier: false}
        - {model: unknown, usd_per_query: null, on_frontier: false}
        - {model: partial, usd_per_query: 0.01, on_frontier: false}

  - name: rubric_badges_go_by_rule
    description: Nobody is briefest where all are level, and one hit is not two.
    model: rubric_badges
    given:
      - input: ref('rubric_board')
        rows:
          - {study: s, edition: 1, route: r, condition: c, model: a, min: 1, max: 9, words: 50, rank_best: 1}
          - {study: s, edition: 1, route: r, condition: c, model: b, min: 5, max: 6, words: 50, rank_best: 1}
      - input: source('facts', 'rubric_badge_rules')
        rows:
          - {study: s, badge: wide, rule: most, measure: range, at_least: 1}
          - {study: s, badge: brief, rule: least, measure: words, at_least: 1}
          - {study: s, badge: cut, rule: when, measure: null, at_least: 2}
      - input: source('facts', 'rubric_badge_hits')
        rows:
          - {study: s, call: c1, badge: cut}
          - {study: s, call: c2, badge: cut}
          - {study: s, call: c3, badge: cut}
      - input: ref('rubric_scores')
        rows:
          - {study: s, edition: 1, route: r, condition: c, model: a, call: c1}
          - {study: s, edition: 1, route: r, condition: c, model: b, call: c2}
          - {study: s, edition: 1, route: r, condition: c, model: b, call: c3}
    expect:
      rows:
        - {model: a, badge: wide, value: 8}
        - {model: b, badge: cut, value: 2}

  - name: rubric_unanimity_leaves_out_what_code_decided
    description: Of three replies one is unanimous, and one has no majority.
    model: rubric_unanimity
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - input: ref('rubric_verdicts')
        rows:
          - {field: f, decided_by: majority, agreed: 5, votes: 5}
          - {field: f, decided_by: majority, agreed: 3, votes: 5}
          - {field: f, decided_by: middle, agreed: 1, votes: 5}
          - {field: words, decided_by: code, agreed: null, votes: null}
    expect:
      rows:
        - {field: f, replies: 3, unanimous: 1, majority: 2, split: 1}

  - name: rubric_judges_count_agreement_apart_on_their_own_replies
    description: Superseded votes count nowhere, and an unscored reply gives nothing to compare.
    model: rubric_judges
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - input: ref('rubric_votes')
        rows:
          - {study: s, edition: 1, judge: a, panel: v2, status: valid}
          - {study: s, edition: 1, judge: a, panel: v2, status: valid}
          - {study: s, edition: 1, judge: a, panel: v2, status: valid}
          - {study: s, edition: 1, judge: a, panel: v2, status: invalid}
          - {study: s, edition: 1, judge: a, panel: v1, status: superseded}
      - input: ref('rubric_vote_fields')
        rows:
          - {study: s, edition: 1, judge: a, panel: v2, with_rest: true, own: false}
          - {study: s, edition: 1, judge: a, panel: v2, with_rest: false, own: true}
          - {study: s, edition: 1, judge: a, panel: v2, with_rest: null, own: true}
    expect:
      rows:
        - {panel: v2, votes: 4, valid: 3, invalid: 1, agreed: 1, compared: 2, own_agreed: 0, own_compared: 1}

  - name: rubric_judge_pairs_need_both_votes
    description: A reply on which only one of the two voted is left out.
    model: rubric_judge_pairs
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - input: ref('rubric_vote_fields')
        rows:
          - {study: s, field: f, call: c1, judge: a, value: x}
          - {study: s, field: f, call: c1, judge: b, value: x}
          - {study: s, field: f, call: c2, judge: a, value: x}
          - {study: s, field: f, call: c2, judge: b, value: z}
          - {study: s, field: f, call: c3, judge: a, value: x}
    expect:
      rows:
        - {judge: a, other_judge: b, agreed: 1, replies: 2}

  - name: rubric_self_judging_sets_own_rates_beside_the_board
    description: A judge that is no contestant has no rows.
    model: rubric_self_judging
    given:
      - {input: "source('facts', 'rubric_agreement_intervals')", rows: []}
      - input: ref('rubric_vote_fields')
        rows:
          - {field: f, is_list: false, judge: a, value: good, own: true}
          - {field: f, is_list: false, judge: a, value: good, own: false}
          - {field: f, is_list: false, judge: a, value: bad, own: false}
          - {field: f, is_list: false, judge: a, value: bad, own: false}
          - {field: f, is_list: false, judge: b, value: good, own: false}
    expect:
      rows:
        - {judge: a, value: good, own_given: 1, own_replies: 1, board_given: 2, board_replies: 4}
        - {judge: a, value: bad, own_given: 0, own_replies: 1, board_given: 2, board_replies: 4}
