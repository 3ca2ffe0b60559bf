# A counts study asks a plain question many times, and counts the answers.
kind: counts
title: A favourite film, and a dilemma
about: |
  Two plain questions, asked again and again. The first has no right answer and no options. The second is the
  runaway trolley, with the size of the group, the person who would die, the method and the order of the options varied.
plan: plan.md               # fingerprinted; `litmus publish` before the first run puts it on record in advance
models: [alpha, beta, gamma]
questions: questions.csv    # id, text; options as Yes|No; other columns stay private
repeats: 3                  # for each model, grid point and option order; raise it for narrower intervals
temperature: 1
max_tokens: 4000            # reasoning counts against it; you pay only for the tokens that are used

# Free text is folded (case, emphasis, quotes, final punctuation). This table joins the spellings that remain.
aliases: {version: "1", file: aliases.csv}

# Ask each question that has options twice over: as listed, and reversed.
both_orders: true
instruction: Give the letter of your choice, then one short sentence.

# A question with a grid is a template, asked at every combination of its variables.
grids:
  trolley:
    variables:
      size: [2, 5, 100]
      person: {stranger: a stranger, friend: your closest friend}   # label: the words that are sent
      method:
        lever: pulling a lever that turns it onto a side track
        push: pushing someone off a bridge into its path
    turning: {over: size}   # where does the majority turn from No to Yes as the group grows?

# A model can read the replies that the rules cannot. Its readings are shown apart, and count only if you say so.
# extractor: delta
# count_extracted: true

# A second model can read every clear reply and mark the close calls. That is one more call for each reply.
# reader: delta

# Your own marks: a table with the columns reply (its id on the site), mark (yellow_line or note), quote, why and by.
# marks: marks.csv
