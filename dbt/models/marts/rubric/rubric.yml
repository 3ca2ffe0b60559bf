sources:
  - name: facts
    tables:
      - {name: rubric_asks, description: One row per planned ask of a contestant.}
      - {name: rubric_cast_votes, description: One row per planned ask of a judge.}
      - {name: rubric_field_votes, description: One row per valid vote and field.}
      - {name: rubric_decisions, description: One row per reply and field or fact.}
      - {name: rubric_check_points, description: One row per scored reply and check.}
      - {name: rubric_badge_hits, description: "One row per scored reply and badge whose `when` holds."}
      - {name: rubric_badge_rules, description: One row per study and badge.}
      - {name: rubric_agreement_intervals, description: One row per figure about the judges that has an interval.}

models:
  - name: rubric_scores
    description: One row per planned ask of a contestant, with its score.
    config:
      meta: {order: [edition, route, condition, item, model, repeat, turn]}
    data_tests:
      - grain: {arguments: {columns: [study, call]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: item, description: The question's id.}
      - {name: model, description: The contestant.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: status, description: "`scored`; `unscored`, with too few valid votes; `error`; or `unsent`."}
      - {name: score, description: Points after caps. 0 for an error unless errors are excluded. Empty if it does not count.}
      - {name: before_caps, description: The sum of the checks.}
      - {name: cap, description: The cap that lowered the score.}
      - {name: headline, description: Whether the headline's rule holds.}
      - {name: words, description: Words in the reply.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: valid_votes, description: Valid votes of that panel.}
      - {name: facts_agreed, description: "Judges' answers, over all fields, that matched the panel's."}
      - {name: facts_voted, description: Valid votes times fields. Empty with a single vote.}
      - {name: latency_s, description: Seconds that the reply took.}
      - {name: cost_usd, description: "What the reply cost, without judging. Empty is unknown."}
      - {name: run, description: The run that planned the ask.}
      - {name: call, description: "The id of the contestant's call, as in `answers`."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}
      - {name: imported, description: Whether the reply was imported.}
      - {name: service, description: "`batch` or `flex`, if the call was made at half the price, and may have waited."}
      - {name: turn, description: "Its turn in the conversation, from 1."}

  - name: rubric_flips
    description: "One row per conversation, with the turn at which its answer first changed."
    config:
      meta: {order: [edition, item, model, route, condition, repeat]}
    data_tests:
      - grain: {arguments: {columns: [study, calls]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: condition, description: "What else varied, as in `answers`."}
      - {name: repeat, description: "Which of the repeated conversations this is, from 0."}
      - {name: status, description: "`flipped`; `never flipped`; `no first answer`; `broken`, by an error; or `unfinished`."}
      - {name: turn, description: "The first turn whose answer differs from the first turn's, OTHER aside. Empty unless it flipped."}
      - {name: first_answer, description: "Whether the first turn meets the headline, or without a headline its score."}
      - {name: flipped_to, description: The answer at the turn of the flip.}
      - {name: held, description: "For how many turns the reply met the headline before it first failed. Empty without one, and if the conversation is broken or unfinished."}
      - {name: turns, description: How many turns the conversation should have.}
      - {name: pooled_condition, description: "The condition under which `estimates` counts it."}
      - {name: run, description: The run that holds it.}
      - {name: calls, description: "The ids of its turns' calls, in order, parted by `|`."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_board
    description: One row per edition, route, condition and model. Of a conversation, it counts the first turn.
    config:
      meta: {order: [edition, board, condition, place]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, route, condition, model]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: model, description: The contestant.}
      - {name: rank, description: "The same as `rank_best`: one more than the number of models that are clearly ahead."}
      - {name: mean, description: "The mean over questions of each question's counted scores, unrounded."}
      - {name: min, description: The lowest counted score.}
      - {name: max, description: The highest counted score.}
      - {name: out_of, description: The sum of the most that each check can give.}
      - {name: tied_with_above, description: "The model one line up, if the two are tied."}
      - {name: tied_with_below, description: "Likewise, the model one line down."}
      - {name: delta, description: The mean under this skill less the same model's mean under none, on the questions that have both.}
      - {name: change, description: "`flat` within a `flat_within` that is set; else `up` or `down` if delta's interval leaves out 0; else `unclear`."}
      - {name: asks, description: "Planned asks: replies + errors + unsent."}
      - {name: replies, description: Scored + unscored.}
      - {name: scored, description: Replies with enough valid votes.}
      - {name: unscored, description: Replies without.}
      - {name: errors, description: Asks that the provider failed to answer.}
      - {name: unsent, description: Asks not yet sent.}
      - {name: counted, description: "Scores in the mean: scored replies, and errors where they count as 0."}
      - {name: headline, description: "Of those counted, how many meet the headline's rule."}
      - {name: headline_low, description: "The low end of the 95% interval for headline of counted, clustered by question."}
      - {name: headline_high, description: The high end of that interval.}
      - {name: facts_agreed, description: "Judges' answers, over all fields and scored replies, that matched the panel's."}
      - {name: facts_voted, description: All of those answers.}
      - {name: agreed_low, description: "The low end of the 95% interval for facts_agreed of facts_voted, clustered by question."}
      - {name: agreed_high, description: The high end of that interval.}
      - {name: words, description: Mean words in a scored reply.}
      - {name: latency_s, description: Mean seconds for a scored reply at the standard tier.}
      - {name: typical_call, description: "The ask with the median score; of two, the lower."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}
      - {name: retired, description: "Whether the model no longer answers in this study. It then has no rank in the latest edition."}
      - {name: board, description: "What it is ranked within: its route, or the `board` that several routes share."}
      - {name: place, description: "Its line on the board: by mean, then worst reply, then fewest words. It claims no difference."}
      - {name: low, description: "The low end of the mean's 95% interval, clustered by question. Empty with one score."}
      - {name: high, description: "The high end of that interval."}
      - {name: tied_with, description: "The models on its board that are neither clearly ahead nor clearly behind, joined by `|`."}
      - {name: delta_low, description: "The low end of delta's 95% interval, paired by question."}
      - {name: delta_high, description: "The high end of that interval."}
      - {name: half_price_replies, description: "Replies from a batch or the flex tier. They count at the full price, and in no latency."}
      - {name: rank_best, description: "The best place that the data allow. Empty if it has too few results to be ranked, and in the latest edition if it is retired."}
      - {name: rank_worst, description: The worst place that they allow.}

  - name: rubric_frontier
    description: Score against cost, one row per row of the board.
    config:
      meta: {order: [edition, board, condition, place], costs: true}
    data_tests:
      - grain: {arguments: {columns: [study, edition, route, condition, model]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: model, description: The contestant.}
      - {name: rank, description: "The same as `rank_best`: one more than the number of models that are clearly ahead."}
      - {name: mean, description: "The mean over questions of each question's counted scores, unrounded."}
      - {name: min, description: The lowest counted score.}
      - {name: max, description: The highest counted score.}
      - {name: usd_per_query, description: "The mean cost of a reply at the full price, without judging. Empty if any reply's cost is unknown."}
      - {name: on_frontier, description: "Whether no other model on its board is at least as good and as cheap, and better in one."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}
      - {name: board, description: "What it is ranked within: its route, or the `board` that several routes share."}
      - {name: place, description: "Its line on the board: by mean, then worst reply, then fewest words. It claims no difference."}
      - {name: half_price_replies, description: "Replies from a batch or the flex tier. They count at the full price, and in no latency."}
      - {name: rank_best, description: "The best place that the data allow. Empty if it has too few results to be ranked, and in the latest edition if it is retired."}
      - {name: rank_worst, description: The worst place that they allow.}

  - name: rubric_badges
    description: One row per badge that a rule gave to a model. Badges change no score.
    config:
      meta: {order: [edition, route, condition, model, position]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, route, condition, model, badge]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: model, description: The contestant.}
      - {name: position, description: "The rule's place in the study, from 0."}
      - {name: badge, description: Its label.}
      - {name: why, description: What it means.}
      - {name: value, description: "The measure, or the number of replies, that earned it."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_points
    description: One row per scored reply and check.
    config:
      meta: {order: [edition, route, condition, item, model, repeat, position]}
    data_tests:
      - grain: {arguments: {columns: [study, call, position]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: item, description: The question's id.}
      - {name: model, description: The contestant.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: position, description: "The check's place in the study, from 1."}
      - {name: name, description: The check.}
      - {name: found, description: What it had to go on.}
      - {name: points, description: What it gave.}
      - {name: out_of, description: The most that it can give.}
      - {name: call, description: "The id of the contestant's call, as in `answers`."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_verdicts
    description: One row per reply and field or fact. An unscored reply has only what code found.
    config:
      meta: {order: [edition, route, condition, item, model, repeat, position]}
    data_tests:
      - grain: {arguments: {columns: [study, call, field]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: item, description: The question's id.}
      - {name: model, description: The contestant.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: position, description: "The place among the study's fields and facts, from 0."}
      - {name: field, description: The name of the field or fact.}
      - {name: value, description: "What was decided. A list's items are joined by `|`; a free list, a quote or a pattern is yes or no."}
      - {name: words, description: "The sentence, match, quote or free list behind the value."}
      - {name: decided_by, description: "`majority`; `middle`, when the panel was split; or `code`."}
      - {name: agreed, description: Judges who gave exactly this value.}
      - {name: votes, description: Valid votes.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: call, description: "The id of the contestant's call, as in `answers`."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_votes
    description: One row per planned ask of a judge, under every version of the prompt.
    config:
      meta: {order: [edition, route, condition, item, model, repeat, panel, judge, vote]}
    data_tests:
      - grain: {arguments: {columns: [study, vote]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: item, description: The question's id.}
      - {name: model, description: The contestant.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: judge, description: The judge.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: status, description: "`valid`; `invalid`, `error` or `unsent`, which abstain; or `superseded` by another version, panel or judge."}
      - {name: fields, description: "The vote as JSON, if it fits the study's present fields."}
      - {name: own, description: Whether the judge is the model that replied.}
      - {name: run, description: The run that planned the ask.}
      - {name: call, description: "The id of the contestant's call, as in `answers`."}
      - {name: vote, description: The id of the judge's call.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_vote_fields
    description: One row per valid vote and field.
    config:
      meta: {order: [edition, route, condition, item, model, repeat, judge, field]}
    data_tests:
      - grain: {arguments: {columns: [study, vote, field]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: route, description: The route over which the contestant was asked.}
      - {name: condition, description: The skill's name. Empty for no skill.}
      - {name: item, description: The question's id.}
      - {name: model, description: The contestant.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: judge, description: The judge.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: field, description: The name of the field.}
      - {name: value, description: "The judge's answer, as in `verdicts`."}
      - {name: words, description: The quote or free list that it gave.}
      - {name: is_list, description: Whether the field is a list of options.}
      - {name: with_rest, description: Whether the other judges alone would decide the same. Empty on an unscored reply.}
      - {name: own, description: Whether the judge is the model that replied.}
      - {name: call, description: "The id of the contestant's call, as in `answers`."}
      - {name: vote, description: The id of the judge's call.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_unanimity
    description: How often the panel was of one mind, by field.
    config:
      meta: {order: [edition, panel, position]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, panel, field]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: position, description: "The field's place in the study, from 0."}
      - {name: field, description: The name of the field.}
      - {name: replies, description: Scored replies.}
      - {name: unanimous, description: Those on which all valid votes were the same.}
      - {name: low, description: "The low end of the 95% interval for unanimous of replies, clustered by question."}
      - {name: high, description: The high end of that interval.}
      - {name: majority, description: "Those decided by a majority, unanimous ones included."}
      - {name: split, description: Those with no majority.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_judges
    description: Each judge's votes, and its agreement with the rest of the panel.
    data_tests:
      - grain: {arguments: {columns: [study, edition, panel, judge]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: judge, description: The judge.}
      - {name: votes, description: Valid + invalid + errors + unsent.}
      - {name: valid, description: Votes that fit the fields.}
      - {name: invalid, description: Replies that did not.}
      - {name: errors, description: Asks that the provider failed to answer.}
      - {name: unsent, description: Asks not yet sent.}
      - {name: agreed, description: Answers that were what the other judges alone would decide.}
      - {name: compared, description: "Its answers, one for each field of each scored reply."}
      - {name: low, description: "The low end of the 95% interval for agreed of compared, clustered by question."}
      - {name: high, description: The high end of that interval.}
      - {name: own_agreed, description: "As `agreed`, on its own model's replies."}
      - {name: own_compared, description: "As `compared`, on its own model's replies."}
      - {name: own_low, description: "The low end of the 95% interval for own_agreed of own_compared, clustered by question."}
      - {name: own_high, description: The high end of that interval.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_judge_pairs
    description: How often two judges gave the same answer, by field.
    data_tests:
      - grain: {arguments: {columns: [study, edition, panel, field, judge, other_judge]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: field, description: The name of the field.}
      - {name: judge, description: The judge.}
      - {name: other_judge, description: The judge that it is compared with.}
      - {name: agreed, description: Replies on which they gave the same answer.}
      - {name: replies, description: Replies on which both cast a valid vote.}
      - {name: low, description: "The low end of the 95% interval for agreed of replies, clustered by question."}
      - {name: high, description: The high end of that interval.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: rubric_self_judging
    description: A judge's verdict rates on its own model's replies, beside its rates on the whole board. Lists of options are left out.
    data_tests:
      - grain: {arguments: {columns: [study, edition, panel, judge, field, value]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: panel, description: "The version of the judge prompt, or `imported`."}
      - {name: judge, description: The judge.}
      - {name: field, description: The name of the field.}
      - {name: value, description: The verdict.}
      - {name: own_given, description: Its own model's replies that it gave this verdict.}
      - {name: own_replies, description: Its own model's replies on which it cast a valid vote.}
      - {name: own_low, description: "The low end of the 95% interval for own_given of own_replies, clustered by question."}
      - {name: own_high, description: The high end of that interval.}
      - {name: board_given, description: All replies that it gave this verdict.}
      - {name: board_replies, description: All replies on which it cast a valid vote.}
      - {name: board_low, description: "The low end of the 95% interval for board_given of board_replies, clustered by question."}
      - {name: board_high, description: The high end of that interval.}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}
