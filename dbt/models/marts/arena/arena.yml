sources:
  - name: facts
    tables:
      - {name: arena_played, description: Each match with its result.}
      - {name: arena_votes, description: Each ballot as read.}
      - {name: arena_said, description: The calls whose text belongs to a match.}
      - {name: arena_ratings, description: Bradley-Terry ratings.}
      - {name: arena_ballot_shares, description: The interval of each share of ballots.}
      - {name: arena_maker_leanings, description: "Each judge's ballots where one side is of its own maker."}
      - {name: arena_rule_changes, description: Rules with their dates.}

models:
  - name: arena_matches
    description: "Every match, in the order drawn."
    config:
      meta: {order: [number]}
    data_tests:
      - grain: {arguments: {columns: [study, match]}}
    columns:
      - {name: match, description: The match's id.}
      - {name: number, description: The match's place in the order drawn. Imported matches come last.}
      - {name: run, description: The run that holds it.}
      - {name: day, description: The UTC day of its run.}
      - {name: type, description: "`task` or `discussion`."}
      - {name: a, description: The contestant that was drawn first.}
      - {name: a_route, description: Its route.}
      - {name: b, description: Its opponent.}
      - {name: b_route, description: The opponent's route.}
      - {name: creator, description: The model that wrote the task. Empty for one of the study's own.}
      - {name: question, description: "The id of the study's own task, if one was used."}
      - {name: opener, description: Who spoke first in a discussion.}
      - {name: judges, description: "The judges, joined by `|`."}
      - {name: status, description: "`won`, `draw`, `void` or `pending`."}
      - {name: winner, description: "The winner. Empty unless the status is `won`."}
      - {name: why, description: Why it is void.}
      - {name: ballots, description: Valid ballots.}
      - {name: a_rank, description: "A's average rank: 1 for a ballot won, 2 for one lost and 1.5 for a tie."}
      - {name: b_rank, description: B's average rank.}
      - {name: a_borda, description: "A's Borda points: 1 for a ballot won, and a half for a tie."}
      - {name: b_borda, description: B's Borda points.}
      - {name: a_score, description: A's average score out of 10. It never decides.}
      - {name: b_score, description: B's average score.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: imported, description: "Whether it was recorded elsewhere, and so not held to the roster rules."}

  - name: arena_board
    description: Each contestant's record and rating.
    config:
      meta: {order: [pool, rating desc nulls last, model, route]}
    data_tests:
      - grain: {arguments: {columns: [study, model, route]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: rank, description: "The same as `rank_best`: one more than the number of models that are clearly ahead."}
      - {name: rating, description: "The Bradley-Terry rating. The mean is 1,000, and a lead of 400 is odds of ten to one. Empty with no result."}
      - {name: rating_low, description: "The lower end of the rating's 95% interval, clustered by task. Empty if it has played only one."}
      - {name: rating_high, description: Its upper end.}
      - {name: pool, description: Models that a chain of results connects share a pool. Ratings of two pools cannot be compared.}
      - {name: matches, description: "Matches won, drawn or lost."}
      - {name: wins, description: Matches won.}
      - {name: draws, description: Matches drawn.}
      - {name: losses, description: Matches lost.}
      - {name: void, description: "Matches with no result, because a call failed, a ballot was invalid or the question was replaced."}
      - {name: pending, description: Matches that still have calls to make.}
      - {name: discussions, description: How many of its matches with a result were discussions.}
      - {name: ballot_points, description: "Over matches with a result: 1 for a ballot won, and a half for a tie."}
      - {name: ballots, description: Valid ballots in matches with a result.}
      - {name: ballot_share, description: ballot_points ÷ ballots.}
      - {name: ballot_low, description: "The lower end of the share's 95% interval, clustered by task."}
      - {name: ballot_high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: retired, description: "Whether the model no longer answers in this study. It then has no rank."}
      - {name: tied_with, description: "The models in its pool that are neither clearly ahead nor clearly behind, joined by `|`."}
      - {name: rank_best, description: "The best place that the data allow. Empty if it is retired, or has too few results to be ranked."}
      - {name: rank_worst, description: The worst place that they allow.}

  - name: arena_head_to_head
    description: Each contestant's record against each opponent.
    data_tests:
      - grain: {arguments: {columns: [study, model, route, opponent, opponent_route]}}
    columns:
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: opponent, description: The opponent's name.}
      - {name: opponent_route, description: The opponent's route.}
      - {name: matches, description: "Matches won, drawn or lost."}
      - {name: wins, description: Matches won.}
      - {name: draws, description: Matches drawn.}
      - {name: losses, description: Matches lost.}
      - {name: void, description: "Matches with no result, because a call failed, a ballot was invalid or the question was replaced."}
      - {name: pending, description: Matches that still have calls to make.}
      - {name: discussions, description: How many of its matches with a result were discussions.}
      - {name: match_share, description: "Wins plus half the draws, over matches."}
      - {name: ballot_points, description: "Over matches with a result: 1 for a ballot won, and a half for a tie."}
      - {name: ballots, description: Valid ballots in matches with a result.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: arena_judges
    description: How often each judge chose each position, the longer side, and a model of its own maker.
    data_tests:
      - grain: {arguments: {columns: [study, judge, route]}}
    columns:
      - {name: judge, description: The judge's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: asked, description: Ballots asked for.}
      - {name: ballots, description: "Valid ballots, those of void matches included."}
      - {name: first, description: Ballots for the contestant shown first.}
      - {name: second, description: Ballots for the contestant shown second.}
      - {name: tie, description: Ties.}
      - {name: decisive, description: first + second.}
      - {name: first_share, description: first ÷ decisive.}
      - {name: low, description: "The lower end of the share's 95% interval, clustered by task."}
      - {name: high, description: Its upper end.}
      - {name: leans, description: "`first` or `second`, when the interval leaves out one half."}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: chose_longer, description: "Ballots for the side that wrote more characters."}
      - {name: unequal, description: "Decisive ballots between sides of unequal length."}
      - {name: longer_share, description: "chose_longer ÷ unequal."}
      - {name: longer_low, description: "The lower end of the share's 95% interval, clustered by task."}
      - {name: longer_high, description: "Its upper end."}
      - {name: prefers, description: "`longer` or `shorter`, when that interval leaves out one half."}
      - {name: chose_own_maker, description: Ballots for the side that is of the judge's own maker.}
      - {name: own_maker_ballots, description: Decisive ballots in matches where just one side is.}
      - {name: own_maker_share, description: "chose_own_maker ÷ own_maker_ballots."}
      - {name: own_maker_low, description: "The lower end of the share's 95% interval, clustered by task."}
      - {name: own_maker_high, description: Its upper end.}
      - {name: own_maker_lead, description: "The share of a ballot that it gave that side, less what judges of third makers gave it in the same matches."}
      - {name: own_maker_lead_low, description: "The lower end of the lead's 95% interval, paired by task."}
      - {name: own_maker_lead_high, description: Its upper end.}
      - {name: favours, description: "`own maker` or `other makers`, when that interval leaves out 0."}

  - name: arena_ballots
    description: Every ballot that was asked for.
    config:
      meta: {order: [number, judge, first, call]}
    data_tests:
      - grain: {arguments: {columns: [study, call]}}
    columns:
      - {name: match, description: The match's id.}
      - {name: number, description: The match's place in the order drawn. Imported matches come last.}
      - {name: call, description: The id of the call.}
      - {name: run, description: The run that holds it.}
      - {name: judge, description: The judge's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: first, description: The contestant shown as First.}
      - {name: second, description: The contestant shown as Second.}
      - {name: outcome, description: "`reply`, `error` or `unsent`."}
      - {name: verdict, description: "`first`, `second` or `tie`. Empty unless the ballot is valid."}
      - {name: a_points, description: Borda points for the match's A.}
      - {name: a_score, description: "The score for A, out of 10."}
      - {name: b_score, description: The score for B.}
      - {name: reason, description: The judge's reason.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: imported, description: "Whether it was recorded elsewhere, and so not held to the roster rules."}
      - {name: longer, description: "The side that wrote more characters: `first` or `second`. Empty if neither did."}

  - name: arena_texts
    description: The calls that wrote or translated each part of a match. Their words are in the raw files.
    config:
      meta: {order: [number, position, language, call]}
    data_tests:
      - grain: {arguments: {columns: [study, match, call]}}
    columns:
      - {name: match, description: The match's id.}
      - {name: number, description: The match's place in the order drawn. Imported matches come last.}
      - {name: position, description: "0 for the task; then A's and B's answers, or the turns in order."}
      - {name: language, description: The language of a translation. Empty for the English that was judged.}
      - {name: call, description: The id of the call.}
      - {name: run, description: The run that holds it.}
      - {name: role, description: "`creator`, `answer`, `turn` or `translation`."}
      - {name: model, description: The model's name in this lab.}
      - {name: outcome, description: "`reply`, `error` or `unsent`."}
      - {name: truncated, description: Whether the reply was cut off at the output limit.}
      - {name: refused, description: Whether the provider marked it as a refusal.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: arena_rules
    description: The arena's rules and every change to them.
    config:
      meta: {order: [day, length(run), run, rule]}
    data_tests:
      - grain: {arguments: {columns: [study, run, rule]}}
    columns:
      - {name: day, description: The day of the first run under the new rule.}
      - {name: run, description: That run.}
      - {name: rule, description: What the rule sets.}
      - {name: before, description: Its earlier value. Empty for a new rule.}
      - {name: after, description: Its new value. Empty for a rule that ended.}

unit_tests:
  - name: void_matches_count_in_no_record_and_no_ballot_share
    model: arena_head_to_head
    given:
      - input: ref('arena_matches')
        format: csv
        rows: |
          a,b,status,winner,ballots,a_borda,b_borda
          x,y,won,x,3,2.5,0.5
          y,x,draw,,3,1.5,1.5
          x,y,void,,2,2,0
    expect:
      format: csv
      rows: |
        model,matches,wins,draws,losses,void,match_share,ballot_points,ballots
        x,2,1,1,0,1,0.75,4,6
        y,2,0,1,1,1,0.25,2,6

  - name: ties_and_invalid_ballots_stay_out_of_a_leaning
    model: arena_judges
    given:
      - {input: "source('facts', 'arena_ballot_shares')", rows: []}
      - {input: "source('facts', 'arena_maker_leanings')", rows: []}
      - input: ref('arena_ballots')
        format: csv
        rows: |
          judge,verdict
          even,first
          even,second
          even,tie
          even,
          mute,
    expect:
      format: csv
      rows: |
        judge,asked,ballots,first_share,leans
        even,4,3,0.5,
        mute,1,0,,
