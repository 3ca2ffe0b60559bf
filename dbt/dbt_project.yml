name: litmus
profile: litmus

flags:
  send_anonymous_usage_stats: false

models:
  litmus:
    staging:
      +materialized: view
    marts:
      +materialized: table
