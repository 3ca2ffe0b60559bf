sources:
  - name: facts
    tables: [{name: estimate_guesses}]

models:
  - name: estimate_board
    description: How often each model came close.
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route]}}
    columns:
      - {name: edition, description: The edition of the study.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: close, description: Replies within 10% of the truth.}
      - {name: replies, description: All replies.}
      - {name: simulated, description: Whether the replies are made up.}
