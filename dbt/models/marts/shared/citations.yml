models:
  - name: citations
    description: The sources that the provider reported for each reply of a study with web search. A withheld reply has none.
    config:
      meta: {order: [day, run, item, model, route, condition]}
    data_tests:
      - grain: {arguments: {columns: [study, call, position]}}
    columns:
      - {name: run, description: The run's id.}
      - {name: day, description: The UTC day of the run.}
      - &edition {name: edition, description: The edition. Editions are never pooled.}
      - {name: call, description: The id of the reply.}
      - &model {name: model, description: The model's name in this lab.}
      - &route {name: route, description: The route over which it was asked.}
      - {name: item, description: The question's id.}
      - {name: condition, description: "The skill, persona or point of a grid. Empty for none."}
      - {name: turn, description: "The turn of the conversation, from 1."}
      - {name: position, description: "Its place in the provider's order, from 1. A page that is cited twice has two."}
      - {name: url, description: The address as it was reported. Litmus has never fetched it.}
      - {name: title, description: "The page's title, if the provider gave one."}
      - {name: domain, description: "The registered domain, such as `bbc.co.uk`. Empty unless the address is http or https."}
      - &simulated {name: simulated, description: Whether the replies were made up.}

  - name: domains
    description: How many of a model's replies cite each domain, in each edition. A ledger or an arena has rows for each day.
    config:
      meta: {order: [edition, day, model, route, replies desc]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, day, model, route, domain]}}
    columns:
      - *edition
      - {name: day, description: "The first UTC day of the edition's replies, or the day of a ledger or an arena."}
      - *model
      - *route
      - {name: domain, description: The registered domain.}
      - {name: place, description: "Its place among the model's domains over the whole study. The first ten have a row even where no reply cites them."}
      - {name: replies, description: "The replies that cite it, each counted once."}
      - {name: out_of, description: "The replies that could search, whether or not they cite anything. Withheld and imported ones are left out."}
      - {name: share, description: "`replies` ÷ `out_of`."}
      - *simulated
