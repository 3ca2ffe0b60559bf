models:
  - name: estimates
    description: "Each measure's mean for each model, with its interval and rank. A ledger's row covers the model's current version."
    config:
      meta: {order: [edition desc, measure, split_by, split_value, board, condition, turn, place]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, measure, model, route, condition, turn, split_by, split_value]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: measure, description: "What was measured in each reply, such as `correct`, `score`, `passed`, `won`, `yes` or `refused`."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: condition, description: "The skill, persona or point of a grid. Empty for none."}
      - {name: turn, description: "The turn of the conversation, from 1."}
      - &split_by {name: split_by, description: The column by which the questions are grouped. Empty for the whole study.}
      - &split_value {name: split_value, description: The group's value in that column. Questions with an empty cell are a group of their own.}
      - {name: value, description: "The mean over questions of each question's mean, so that each question weighs the same."}
      - {name: low, description: "The lower end of its 95% interval. Empty with a single reply."}
      - {name: high, description: The upper end of that interval.}
      - {name: questions, description: The questions that have a value.}
      - {name: replies, description: The replies that have a value.}
      - {name: rank_best, description: "The best place on its board that the data allow. Empty if the measure ranks nobody, if the model has too few of the board's questions (under 90% by default), or in the latest edition if it is retired."}
      - {name: rank_worst, description: The worst place that they allow.}
      - {name: total, description: "The sum of the replies' values; for a share, its count. Total ÷ replies differs from `value` where questions were asked unequally often."}
      - {name: board, description: "What it is ranked within: its route, the `board` that several routes share, or an arena's pool."}
      - {name: place, description: "Its line on the board, from 1. It claims no difference."}
      - {name: retired, description: Whether the model no longer answers in this study.}
      - &simulated {name: simulated, description: Whether made-up replies or votes are behind the row.}
      - {name: extracted, description: "Those of the replies that count by an extractor's reading, under `count_extracted`."}

  - name: comparisons
    description: "Differences in the study's main measure between models, conditions, editions, turns and releases, on the questions that both sides have."
    config:
      meta: {order: [edition desc, split_by, split_value, '"between"', condition, difference desc]}
    data_tests:
      - grain:
          arguments:
            columns: [study, between, edition, model, route, condition, turn, other_edition, other_model, other_route, other_condition, other_turn, split_by, split_value]
    columns:
      - {name: edition, description: The first side's edition.}
      - {name: between, description: "What differs between the sides: `models`, `conditions`, `editions`, `turns` or `releases`."}
      - {name: model, description: "The first side's model: the higher of two on a board, or the newer release."}
      - {name: route, description: Its route.}
      - {name: condition, description: Its condition. Empty for none.}
      - {name: other_model, description: The second side's model.}
      - {name: other_route, description: Its route.}
      - {name: other_condition, description: Its condition. Empty for none.}
      - {name: difference, description: "`value` less `other_value`."}
      - {name: low, description: "The lower end of its 95% interval, paired by question. Empty with too few replies."}
      - {name: high, description: The upper end of that interval.}
      - {name: p_value, description: "The chance of so large a difference between equals, for this pair alone."}
      - {name: verdict, description: "For this pair alone: `unclear` if the interval includes 0. Otherwise models are `ahead` or `behind` (`higher` or `lower` where more is not better), and the rest `up` or `down`. `flat` is within a rubric's `flat_within`."}
      - {name: separated, description: Whether the difference still stands after Holm's correction for the number of comparisons of its sort.}
      - *simulated
      - {name: measure, description: "The study's main measure; in an arena, `rating`."}
      - {name: questions, description: The questions that both sides have.}
      - {name: value, description: The first side's mean on those questions. An arena's is its rating.}
      - {name: other_value, description: The second side's.}
      - *split_by
      - *split_value
      - {name: other_edition, description: The second side's edition.}
      - {name: turn, description: "The first side's turn, from 1."}
      - {name: other_turn, description: The second side's turn.}
