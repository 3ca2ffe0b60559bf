models:
  - name: code_comparisons
    description: "Each pair of current models on a board."
    config:
      meta: {order: [edition desc, '"between"', condition, difference desc]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route, condition, other_model, other_route, other_condition]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: between, description: "`models` of one board, or a rubric's `conditions` for one model."}
      - {name: model, description: The first model.}
      - {name: route, description: Its route.}
      - {name: condition, description: Its skill. Empty for none.}
      - {name: other_model, description: The second model.}
      - {name: other_route, description: Its route.}
      - {name: other_condition, description: Its skill. Empty for none.}
      - {name: difference, description: "The first's pass rate less the second's."}
      - {name: low, description: "The lower end of its 95% interval, paired by task. Empty with too few replies."}
      - {name: high, description: Its upper end.}
      - {name: p_value, description: "The chance of so large a difference between equals, for this pair alone."}
      - {name: verdict, description: "`ahead` or `behind` if the interval leaves out 0, else `unclear`."}
      - {name: separated, description: "For models: whether the board tells them apart, which allows for its number of pairs."}
      - {name: simulated, description: Whether any reply behind the row is made up.}
