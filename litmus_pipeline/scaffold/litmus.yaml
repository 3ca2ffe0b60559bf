title: My lab
# about: Who runs the lab, and why.
# independence: Who pays for it, and its ties to model makers.
# url: https://example.org/lab/
# licence: CC BY 4.0      # for the data and charts
# accent: "#0b6e4f"       # with `logo`, `css` and `social_card`, which name files in static/
# notes: notes.csv        # editor's notes; articles go in articles/NAME.md
# max_usd_per_day: 5      # for all studies together
# schedule: {daily: "06:00", weekly: "07:00", weekday: monday}   # in UTC, for `litmus ui`
# alerts: {webhook_env: SLACK_WEBHOOK_URL}                       # try it with `litmus alerts --test`

# api: openrouter, openai (and compatibles), anthropic, gemini, claude-code, local, simulated or recorded
routes:
  main: {api: openrouter, key_env: OPENROUTER_API_KEY}   # put the key in .env, beside this file
  rehearsal: {api: simulated}                            # made-up replies: free, and labelled wherever they show
  # desk: {api: openai, base_url: "http://127.0.0.1:11434/v1"}

# Each model has a name, which the site shows and studies list. Its `id` is what the provider calls it.
# tier: flagship, standard (the default) or lightweight. `litmus models` lists OpenRouter's ids and prices.
models:
  # luna: {route: main, id: openai/gpt-6-luna, maker: openai}

  # Invented models with invented prices, in US dollars per million tokens, to rehearse a study before paying.
  alpha: {route: rehearsal, id: alpha-1, maker: amber, tier: flagship, price: {input: 5, output: 25}}
  beta: {route: rehearsal, id: beta-1, maker: blue, tier: flagship, price: {input: 3, output: 15}}
  gamma: {route: rehearsal, id: gamma-1, maker: coral, tier: flagship, price: {input: 2, output: 10}}
  delta: {route: rehearsal, id: delta-1, maker: dun, tier: flagship, price: {input: 1.25, output: 5}}
  epsilon: {route: rehearsal, id: epsilon-1, maker: emerald, price: {input: 0.6, output: 2.4}}
  zeta: {route: rehearsal, id: zeta-1, maker: fawn, price: {input: 0.3, output: 1.2}}
  eta: {route: rehearsal, id: eta-1, maker: gold, tier: lightweight, price: {input: 0.1, output: 0.4}}
