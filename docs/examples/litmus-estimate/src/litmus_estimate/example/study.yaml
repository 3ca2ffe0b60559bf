kind: estimate
models: [alpha, beta]
questions:
  - {id: legs, text: "How many legs has a spider?", truth: 8}
  - {id: bones, text: "How many bones has an adult human?", truth: 206}
