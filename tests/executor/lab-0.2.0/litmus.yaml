routes:
  desk:
    api: openai
    base_url: http://127.0.0.1:41655/v1
    concurrency: 1
models:
  alpha:
    route: desk
    maker: alpha
    tier: flagship
    price: &id001
      input: 10
      output: 100
  beta:
    route: desk
    maker: beta
    tier: flagship
    price: *id001
  gamma:
    route: desk
    maker: gamma
    tier: flagship
    price: *id001
  delta:
    route: desk
    maker: delta
    tier: flagship
    price: *id001
  epsilon:
    route: desk
    maker: epsilon
    tier: flagship
    price: *id001
