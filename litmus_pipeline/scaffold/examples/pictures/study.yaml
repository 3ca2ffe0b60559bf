# A question of any kind of study can come with pictures.
kind: counts
title: Can a model read a clock?
about: Each model sees a plain clock face, and chooses the time that it shows.
models: [alpha, beta, gamma]   # each must take pictures
questions: questions.csv       # `image` is a PNG, JPEG or WebP file in the lab; write several as a.png|b.png
repeats: 5
max_tokens: 4000               # reasoning counts against it; you pay only for the tokens that are used
