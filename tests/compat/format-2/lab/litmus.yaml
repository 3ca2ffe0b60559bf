title: A lab in format 2
about: Every reply here is simulated, the imported and loopback ones too.
routes:
  rehearsal:
    api: simulated
  desk:
    api: openai
    base_url: http://127.0.0.1:1/v1
  elsewhere:
    api: recorded
models:
  alpha:
    route: rehearsal
    maker: alpha-maker
    tier: flagship
    price:
      input: 1
      output: 2
  gamma:
    route: rehearsal
    maker: gamma-maker
    tier: flagship
    price:
      input: 1
      output: 2
  delta:
    route: rehearsal
    maker: delta-maker
    tier: flagship
    price:
      input: 1
      output: 2
  epsilon:
    route: rehearsal
    maker: epsilon-maker
    tier: flagship
    price:
      input: 1
      output: 2
  loopback:
    route: desk
    price:
      input: 1
      output: 2
  past:
    route: elsewhere
  bravo:
    route: rehearsal
    maker: beta-maker
    tier: flagship
    price:
      input: 1
      output: 2
    id: beta
