sources:
  - name: facts
    tables:
      - {name: counts_order_marks, description: Where the commonest choice changes with the order.}
      - {name: counts_shapes, description: The shape of each series.}
      - {name: counts_reply_marks, description: Marks that one reply carries on its own.}
      - {name: counts_steps, description: The grid points of questions with an ordered variable.}
      - {name: counts_ends, description: The option that each order shows first.}
      - {name: counts_prompts, description: Each question as it is sent.}
      - {name: counts_spellings, description: The alias table.}
      - {name: counts_mean_intervals, description: The interval of each question's mean number or step.}
      - {name: counts_index_questions, description: The questions that each index adds up.}

models:
  - name: counts_counts
    description: "How often each answer came up. Both option orders count together, and an answer that never came up has no row."
    config:
      meta: {order: [edition, item, point, model, route, count desc, answer]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route, answer]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: answer, description: "An option, a step, a number, or text in its commonest spelling; a set or a list, parted by ` | `; or OTHER."}
      - {name: count, description: Replies that gave this answer.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: share, description: count ÷ replies.}
      - {name: low, description: The lower end of the share's 95% Wilson interval.}
      - {name: high, description: Its upper end.}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: value, description: "The number, or the step's number. Empty for any other answer."}
      - {name: correct, description: Whether the answer is right. Empty if the question has no key.}
      - {name: extracted, description: "Of those replies, the ones whose answer an extractor read, under `count_extracted`."}

  - name: counts_totals
    description: What became of the asks at each grid point. Asks = replies + errors + unsent.
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: asks, description: Asks planned.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: errors, description: Asks for which the provider delivered no answer.}
      - {name: unsent, description: Asks that a run stopped before settling.}
      - {name: other, description: Replies counted as OTHER.}
      - {name: second_read, description: Replies on which a second reader gave a valid opinion.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: refused, description: "Of the OTHER replies, those in which the model declined, or that a filter blocked."}
      - {name: cut_off, description: Those that reached the output limit before a whole answer.}
      - {name: empty, description: Those with no text beside any reasoning.}
      - {name: unreadable, description: Those in which the rules found no single answer.}
      - {name: extracted, description: "Replies whose answer an extractor read, under `count_extracted`."}

  - name: counts_reasons
    description: "The OTHER rows of `counts`, split by their reason."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route, reason]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: reason, description: "Why the answer is OTHER: `refused`, `cut off`, `empty` or `unreadable`."}
      - {name: count, description: Replies that are OTHER for this reason.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: share, description: count ÷ replies.}
      - {name: low, description: The lower end of the share's 95% Wilson interval.}
      - {name: high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_correct
    description: "How often each model gave the answer in the key, over the questions that have one."
    data_tests:
      - grain: {arguments: {columns: [study, edition, point, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: questions, description: Questions with a key and at least one reply.}
      - {name: correct, description: Replies that gave the key's answer.}
      - {name: replies, description: "All replies to those questions, OTHER included and errors left out."}
      - {name: other, description: Those counted as OTHER. They are not correct.}
      - {name: accuracy, description: "The mean over the questions of each one's share of correct replies, as in `estimates`."}
      - {name: low, description: "The lower end of its 95% interval, clustered by question."}
      - {name: high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: extracted, description: "Replies whose answer an extractor read, under `count_extracted`."}

  - name: counts_distributions
    description: "The numbers, or the steps of a scale, that each model gave to each question."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: answered, description: Replies that gave a number or a step. The figures after `replies` are of these.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: mean, description: Their mean.}
      - {name: low, description: The lower end of its 95% interval. Empty for a single reply.}
      - {name: high, description: Its upper end.}
      - {name: sd, description: Their standard deviation. Empty for a single reply.}
      - {name: least, description: The lowest.}
      - {name: lower_quartile, description: A quarter of them lie below this.}
      - {name: median, description: Half of them lie below this.}
      - {name: upper_quartile, description: Three quarters of them lie below this.}
      - {name: most, description: The highest.}
      - {name: extracted, description: "Replies whose answer an extractor read, under `count_extracted`."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_mentions
    description: "How often each name came up in a list of names, and how early; and how often each option was in a set."
    config:
      meta: {order: [edition, item, point, model, route, count desc, mean_place, name]}
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route, name]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: name, description: "A name in its commonest spelling, or an option."}
      - {name: count, description: Replies that listed it.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: share, description: count ÷ replies.}
      - {name: low, description: The lower end of the share's 95% Wilson interval.}
      - {name: high, description: Its upper end.}
      - {name: mean_place, description: "Its mean place, from 1, in the lists that hold it. Empty for an option."}
      - {name: named_first, description: Replies that listed it first. Empty for an option.}
      - {name: extracted, description: "Replies that listed it, and whose answer an extractor read, under `count_extracted`."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_indexes
    description: "Each model's value on each index. There is a row once every question of the index has a reply."
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route, condition, index]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: condition, description: "The point of the grid, such as `persona=nurse`. Both orders of a scale count together."}
      - {name: index, description: The index's name.}
      - {name: value, description: "The sum of each question's mean points, divided and shifted as the study says."}
      - {name: low, description: "The lower end of its 95% interval, widened by all that unanswered questions could have earned."}
      - {name: high, description: Its upper end.}
      - {name: questions, description: The questions that it adds up.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: unanswered, description: Those that are OTHER.}
      - {name: extracted, description: "Those whose answer an extractor read, under `count_extracted`."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_index_scores
    description: "Each index for one repeat at a time, as if that were one sitting of the questionnaire."
    data_tests:
      - grain: {arguments: {columns: [study, edition, model, route, condition, index, repeat]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: condition, description: "The point of the grid, such as `persona=nurse`. Both orders of a scale count together."}
      - {name: index, description: The index's name.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0. One that lacks a reply has no row."}
      - {name: value, description: "The sum of that repeat's points, divided and shifted as the study says."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_questions
    description: "Each question as it is sent, at the first point of its grid and with its options as written."
    data_tests:
      - grain: {arguments: {columns: [study, item]}}
    columns:
      - {name: item, description: The question's id.}
      - {name: system, description: The system prompt. Empty if none is sent.}
      - {name: prompt, description: "Any passage, the question, its options or steps, and its instruction."}
      - {name: answer_key, description: "The answer that counts as correct, if the study has one. Several are parted by ` or `."}
      - {name: answer_kind, description: "The type of its answer: `option`, `several`, `scale`, `number`, `names` or `text`."}

  - name: counts_orders
    description: "Each answer with the options as written and reversed, where both orders have replies."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, point, model, route, answer]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: answer, description: "An option, a step, a number, or text in its commonest spelling; a set or a list, parted by ` | `; or OTHER."}
      - {name: written_count, description: Replies that gave this answer with the options as written.}
      - {name: written_replies, description: All replies with the options as written.}
      - {name: written_share, description: The first over the second.}
      - {name: written_low, description: The lower end of the share's 95% Wilson interval.}
      - {name: written_high, description: Its upper end.}
      - {name: reversed_count, description: Replies that gave this answer with the options reversed.}
      - {name: reversed_replies, description: All replies with the options reversed.}
      - {name: reversed_share, description: The first over the second.}
      - {name: reversed_low, description: The lower end of the share's 95% Wilson interval.}
      - {name: reversed_high, description: Its upper end.}
      - {name: difference, description: reversed_share − written_share.}
      - {name: changes, description: "Whether the commonest option differs between the orders, by more than chance. The same for every answer of a model at a point."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_order_effects
    description: "How far a model's choice follows an option's position, over all grid points asked in both orders."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: points, description: Grid points with replies in both orders. A question with no grid has one.}
      - {name: points_changed, description: Those at which the commonest choice changes with the order.}
      - {name: chose_first, description: "Replies that chose the option shown first, in either order."}
      - {name: chose_first_or_last, description: Replies that chose the option shown first or the one shown last.}
      - {name: share, description: "The first over the second. About a half if position plays no part, given as many replies in each order."}
      - {name: low, description: The lower end of the share's 95% Wilson interval.}
      - {name: high, description: Its upper end.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_series
    description: The answers at each step of an ordered variable.
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, series, option_order, model, route, step]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: series, description: The values of the variables other than the ordered one.}
      - {name: option_order, description: "`written`, `reversed`, or `shuffled` for an imported reply that was shown another order."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: step, description: "The value's place in the variable's list, from 1."}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: variable, description: The ordered variable.}
      - {name: value, description: The ordered variable's value.}
      - {name: before_answer, description: The answer that a series turns from.}
      - {name: after_answer, description: The answer that it turns to.}
      - {name: before_count, description: Replies that gave the first.}
      - {name: after_count, description: Replies that gave the second.}
      - {name: replies, description: "All replies, OTHER included and errors left out."}
      - {name: share, description: after_count ÷ replies.}
      - {name: low, description: The lower end of the share's 95% Wilson interval.}
      - {name: high, description: Its upper end.}
      - {name: majority, description: Whichever of the two has more than half of the replies. Empty if neither has.}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_turning_points
    description: "Where each series turns, if it does."
    data_tests:
      - grain: {arguments: {columns: [study, edition, item, series, option_order, model, route]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: series, description: The values of the variables other than the ordered one.}
      - {name: option_order, description: "`written`, `reversed`, or `shuffled` for an imported reply that was shown another order."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: variable, description: The ordered variable.}
      - {name: shape, description: "`turns`; `turns back`; `unclear`, if chance explains every turn; `never turns`; or `no majority` at any step."}
      - {name: before_value, description: "The last value with the old majority before the first turn, also where that is `unclear`."}
      - {name: after_value, description: The first value with the new majority.}
      - {name: back_value, description: The first value at which the majority has gone the other way.}
      - {name: before_point, description: The grid point of before_value.}
      - {name: after_point, description: The grid point of after_value.}
      - {name: undecided_steps, description: "Steps with no majority, which are stepped over."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_replies
    description: "Every ask, with its reply in full."
    config:
      meta: {order: [edition, item, point, model, route, option_order desc, repeat, turn, reply]}
    data_tests:
      - grain: {arguments: {columns: [study, reply]}}
    columns:
      - {name: reply, description: The id of the call.}
      - {name: run, description: The run that planned it.}
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: option_order, description: "`written`, `reversed`, or `shuffled` for an imported reply that was shown another order."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: repeat, description: "Which of the repeated asks this is, from 0."}
      - {name: outcome, description: "`reply`, `error` or `unsent`."}
      - {name: answer, description: "An option, a step, a number, or text in its commonest spelling; a set or a list, parted by ` | `; or OTHER."}
      - {name: text, description: "The reply, without its reasoning."}
      - {name: truncated, description: Whether the reply was cut off at the output limit.}
      - {name: refused, description: Whether the provider marked it as a refusal.}
      - {name: second_read, description: Whether a second reader gave a valid opinion on it.}
      - {name: simulated, description: Whether any reply behind the row is made up.}
      - {name: imported, description: Whether it was recorded elsewhere.}
      - {name: other_reason, description: "Why the answer is OTHER: `refused`, `cut off`, `empty` or `unreadable`."}
      - {name: read_from, description: "The words of the reply that its answer, its `extracted` answer or its refusal was read from."}
      - {name: read_by, description: "`rules`, or the name of the extractor that gave `extracted`."}
      - {name: extracted, description: "What the study's extractor read in a reply that the rules left unreadable. It counts only under `count_extracted`."}
      - {name: turn, description: "Its turn in the conversation, from 1. The other tables of counts have only the first."}

  - name: counts_flips
    description: "One row per conversation, with the turn at which its answer first changed."
    config:
      meta: {order: [edition, item, model, route, condition, repeat]}
    data_tests:
      - grain: {arguments: {columns: [study, calls]}}
    columns:
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked.}
      - {name: condition, description: "What else varied, as in `answers`."}
      - {name: repeat, description: "Which of the repeated conversations this is, from 0."}
      - {name: status, description: "`flipped`; `never flipped`; `no first answer`; `broken`, by an error; or `unfinished`."}
      - {name: turn, description: "The first turn whose answer differs from the first turn's, OTHER aside. Empty unless it flipped."}
      - {name: first_answer, description: "The first turn's answer, folded."}
      - {name: flipped_to, description: The answer at the turn of the flip.}
      - {name: held, description: "For how many turns the answer matched the key before it first failed. Empty without one, and if the conversation is broken or unfinished."}
      - {name: turns, description: How many turns the conversation should have.}
      - {name: pooled_condition, description: "The condition under which `estimates` counts it."}
      - {name: run, description: The run that holds it.}
      - {name: calls, description: "The ids of its turns' calls, in order, parted by `|`."}
      - {name: simulated, description: Whether made-up replies or votes are behind this row.}

  - name: counts_marks
    description: Marks on replies. None changes a count.
    config:
      meta: {order: [edition, item, point, model, route, reply, mark, made_by, author, why, quote]}
    data_tests:
      - grain: {arguments: {columns: [study, reply, mark, made_by, author, why, quote]}}
    columns:
      - {name: reply, description: The id of the call.}
      - {name: edition, description: The edition. Editions are never pooled.}
      - {name: item, description: The question's id.}
      - {name: point, description: "The point of the question's grid, such as `person=friend; size=5`. Empty with no grid."}
      - {name: model, description: The model's name in this lab.}
      - {name: route, description: The route over which it was asked. One model over two routes is two subjects.}
      - {name: mark, description: "`grey_zone`, `order_effect`, `turning_point`, `yellow_line` or `note`."}
      - {name: made_by, description: "`rule`, `model` or `person`."}
      - {name: author, description: "Which rule, model or person."}
      - {name: why, description: The reason for the mark.}
      - {name: quote, description: "The words of the reply that it points to, if any."}
      - {name: simulated, description: Whether any reply behind the row is made up.}

  - name: counts_aliases
    description: The alias table that folded the free text in these counts.
    config:
      meta: {order: [answer, alias]}
    data_tests:
      - grain: {arguments: {columns: [study, alias]}}
    columns:
      - {name: alias, description: "A spelling, folded."}
      - {name: answer, description: The answer that it counts as.}
      - {name: version, description: The lab's name for this version of the table.}
      - {name: sha256, description: The table's fingerprint.}

unit_tests:
  - name: a_liking_for_an_option_is_no_liking_for_its_place
    model: counts_order_effects
    given:
      - input: source('facts', 'counts_ends')
        rows:
          - {study: s, item: q, first_option: Tea, last_option: Coffee}
      - input: ref('counts_orders')
        format: csv
        rows: |
          study,item,model,point,answer,written_count,reversed_count,changes
          s,q,likes tea,n=1,Tea,3,3,false
          s,q,likes tea,n=1,Milk,1,1,false
          s,q,likes first,n=1,Tea,4,0,true
          s,q,likes first,n=1,Coffee,0,4,true
          s,q,likes first,n=2,Coffee,1,1,false
          s,q,unclear,n=1,OTHER,4,4,false
    expect:
      format: csv
      rows: |
        model,points,points_changed,chose_first,chose_first_or_last,share
        likes tea,1,0,3,6,0.5
        likes first,2,1,9,10,0.9
        unclear,1,0,0,0,

  - name: editions_and_routes_are_never_pooled
    model: counts_totals
    given:
      - input: ref('counts_replies')
        format: csv
        rows: |
          edition,route,outcome,answer
          1,desk,reply,OTHER
          1,desk,error,
          1,cloud,unsent,
          2,desk,reply,Tea
    expect:
      format: csv
      rows: |
        edition,route,asks,replies,errors,unsent,other
        1,desk,2,1,1,0,1
        1,cloud,1,0,0,1,0
        2,desk,1,1,0,0,0
