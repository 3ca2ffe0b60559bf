# What Dagster says of a column that its dbt model does not describe: those of the staging models, and the helper
# columns of the others. Describing a column in a mart's own YAML would publish it.
about: For a call that reviews or translates another, that call's id.
answer: What the study's rules read in the reply.
answer_kind: The sort of answer that the question asks for, such as a number or a step of a scale.
answers: Whether the model answers the study's questions, and does not only judge.
api: The protocol that the route speaks.
asked_at: When the last attempt was sent.
blocked: Whether it is unsent because an earlier turn ended in an error.
board: The board on which the model is ranked.
cadence: Whether the run is a daily or a weekly one.
call: The call's id.
calls: How many calls the row counts.
cause: Why the call ended in an error, or was not sent.
citations: The sources that the provider reported, as JSON.
code_sha256: For an execution, the fingerprint of the program that was run.
condition: What else varied, such as a skill or a point of a grid.
config: The fingerprint of the study's configuration when the run opened.
correct: Whether the answer matches the question's key.
cost_basis: Whether the cost was billed, priced, estimated or unknown.
cost_usd: The known cost of all attempts, in US dollars.
day: The UTC day of the run.
days: The days of the month that have such a call, as bits. The lowest bit is the first day.
dropped: Whether the run was dropped, and so counts nowhere.
dropped_reason: Why the run was dropped.
edition: The study's edition, from 1.
extra: The question's other columns, as JSON.
extracted: What an extractor read where the rules could not. In a tally, how many such readings there are.
file: The file that holds the call's last record.
first_day: The first day that the row counts.
flipped: Whether the model's usual answer is the opposite of the one it gives to the question's original wording.
folded: The answer in its one plain spelling, by which answers are counted together.
format: The format of the call's record.
half_price: How many of the calls went by a batch or another cheaper service.
has_cost: Whether the cost of the calls is known.
held_usd: What is still reserved for attempts whose cost never came back, in US dollars.
high: The upper end of the 95% interval.
host: Who served the call, where the route says so.
id: The call's id.
imported: Whether it came from an import, and was not asked by this lab.
input_tokens: The tokens sent, as the provider counted them.
is_extracted: Whether an extractor read the answer, and not the rules.
is_latest_version: Whether the row is for the model's current version.
item: The id of the question or task.
withheld_facts: What the study's rules had read in a reply that is now withheld, as JSON.
kind: The kind of study.
knowledge_cutoff: The date up to which the model is said to know of events.
last_day: The last day that the row counts.
latency_s: How long the last attempt took, in seconds.
line: The line of the call's last record in its file.
low: The lower end of the 95% interval.
maker: Who made the model.
measure: What is measured of the reply, such as whether it is correct.
model: The model's name in the lab.
model_id: The id that the provider was asked for.
month: The first day of the month.
month_key: Changes whenever the month's runs do, so that only such months are counted again.
opened_at: When the run opened.
options: The options that the question offers.
order: For an imported call, the options in the order shown.
other_reason: Why the answer is OTHER, which is that the reply was refused, cut off, empty or unreadable.
out_of: The most that a reply can score under the rubric of its edition.
outcome: Whether the call ended in a reply or an error, or was not sent.
output_tokens: The tokens received, as the provider counted them.
place: The row's number on its board, from 1.
position: The row's place in the study's own list.
questions: How many questions the estimate rests on.
rank_best: The best place that the data allow.
rank_worst: The worst place that the data allow.
read_by: Whether the rules read the answer, or else which extractor did.
read_from: The words of the reply that gave the answer.
reasoning_tokens: The tokens spent on reasoning, as the provider counted them.
records: How many records the call has.
reframes: The question that this one asks in other words.
refused: Whether the model refused, or a filter blocked the reply.
released: The day of the model's release.
repeat: Which repeat of the question this is, from 0.
replaced: Whether a later question has replaced this one.
replaces: The question that this one replaces.
replies: How many replies the estimate rests on.
resent: Whether an earlier try was lost in flight, and may have been charged. In a tally, for how many calls.
retired: Whether it is no longer asked.
role: What the call was for, such as an answer, a judge's vote or an execution.
route: The route by which the model is reached.
run: The run's id.
run_order: The run's place among the lab's runs, by which rows are sorted.
seed: The seed of the run's random draws.
served_model: The model that the provider says answered.
service: Batch or flex, if the call went by a cheaper service.
settings: The settings that change a model's answers, in words.
settled: How many of the call's records are replies or errors.
simulated: Whether the replies are simulated, and come from no real model.
source: For an import, the name of its file.
spelling: The answer with the reply's own capitals.
split_by: The questions' column by which the row is split. Empty for the whole study.
split_value: The value of that column.
stands_for: The present model whose question this call answered, before a change of settings parted the two.
study: The study. A published table holds one study, and leaves this column out.
succeeds: The earlier model that this one follows.
text: The text of the question, or of the reply without its reasoning.
tied_with: The models that are neither clearly ahead nor clearly behind.
tier: The tier that the lab gives the model.
total: The sum of the replies' values.
transient: For an error, whether asking again might bring a reply.
truncated: Whether the reply was cut off at the output limit.
turn: The turn of the conversation, from 1.
value: The measure's value for this reply.
version: The version of the model that gave the reply.
withheld: Why the lab has taken the reply's text down, if it has.
