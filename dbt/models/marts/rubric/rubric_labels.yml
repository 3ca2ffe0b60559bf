models:
  - name: rubric_accuracy
    description: "How often each judge, and the panel, said what a label says, over all labelled replies, drawn at random or not."
    config:
      meta: {order: [field, role desc, judge]}
    data_tests:
      - grain: {arguments: {columns: [study, field, role, judge]}}
    columns:
      - {name: field, description: What was labelled.}
      - {name: judge, description: "The judge's name, or `panel` or `script`."}
      - {name: role, description: "`judge`, `panel` or `script`."}
      - {name: agreed, description: Labels that it agreed with.}
      - {name: labels, description: Labels of replies that it read. A reply with two labellers has two.}
      - {name: accuracy, description: agreed ÷ labels.}
      - &low {name: low, description: "The lower end of that share's 95% interval, clustered by question. Empty under ten replies."}
      - &high {name: high, description: Its upper end.}
      - &kappa {name: kappa, description: "Cohen's kappa: 1 is full agreement, and 0 is chance. Empty under ten replies, or if no answer varies."}
      - &simulated {name: simulated, description: Whether any reply or vote behind the row is made up.}

  - name: rubric_calibration
    description: "Each share as the panel gave it, and as corrected by labels that were drawn at random."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, condition, model, route, turn, field, value]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: "In a counts study, the question, with all points of its grid together. Empty in a rubric."}
      - {name: condition, description: "In a rubric, the skill. Empty for none."}
      - {name: model, description: The model whose replies were read.}
      - {name: route, description: Its route.}
      - {name: field, description: What was labelled.}
      - {name: value, description: One of its values.}
      - {name: count, description: Replies to which the panel gave that value.}
      - {name: replies, description: All replies to which it gave one.}
      - {name: share, description: count ÷ replies.}
      - {name: corrected, description: "The share that the labellers would give, by prediction-powered inference. Empty under ten labels."}
      - {name: low, description: "The lower end of its 95% interval, clustered by question."}
      - *high
      - {name: labels, description: Those of the replies that were drawn at random and labelled.}
      - *simulated
      - {name: differs, description: "Whether the corrected share's interval leaves out `share`. If not, `share` is the better figure to quote."}
      - {name: turn, description: "The turn of the conversation, from 1."}

  - name: rubric_labellers
    description: How often two labellers gave the same reply the same label.
    data_tests:
      - grain: {arguments: {columns: [study, field, labeller, other_labeller]}}
    columns:
      - {name: field, description: What was labelled.}
      - {name: labeller, description: One labeller.}
      - {name: other_labeller, description: The other.}
      - {name: agreed, description: Replies on which they agree.}
      - {name: replies, description: Replies that both labelled.}
      - {name: agreement, description: agreed ÷ replies.}
      - *low
      - *high
      - *kappa
      - *simulated
