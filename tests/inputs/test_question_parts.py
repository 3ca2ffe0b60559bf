"""Passages, options, keys, pictures and turns: each is used, refused by name, or told of."""

import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.question_parts import StudyPast
from litmus_pipeline.config.readers.rows import id_from
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.counts.answer_keys import Question
from litmus_pipeline.kinds.counts.prompts import find_answer, form_in, prompt_for
from litmus_pipeline.studies.drafts import with_drafts
from litmus_pipeline.studies.loading import load_lab
from tests.importing.kitchen import SETTINGS, save, take
from tests.support.labs import litmus, make_lab

STORY, LONG = "Mira keeps bees on the roof.", "The tide came in twice a day. " * 10
ASK = {"id": "a", "question": "Which gas?"}
WRONG = {"distractor1": "Iron", "distractor2": "Salt", "distractor3": "Tin", "correct_answer": "Neon"}
CHOICES = {"question": "Which gas?\n\nAnswer Choices:\nA. Iron\nB. Neon", "answer_type": "multipleChoice"}


@pytest.fixture
def load(tmp_path):
    """`asked` are the questions as they were asked. What the study is told is in `load.notices`."""

    def load(*rows, ending="jsonl", asked=(), kind="counts", **settings):
        path = tmp_path / f"q.{ending}"
        if ending == "parquet":
            pq.write_table(pa.Table.from_pylist(list(rows)), path)
        elif ending != "inline":
            save(path, rows)
        questions = list(rows) if ending == "inline" else path.name
        (tmp_path / "study.yaml").write_text(
            yaml.safe_dump({"kind": kind, "models": ["m"], "questions": questions, **settings})
        )
        logged = {each["id"]: Question(**each) for each in asked}
        past = StudyPast(logged, bool(asked), lambda: logged)
        load.notices = past.notices
        return read_yaml(tmp_path / "study.yaml").validate(kind_named(kind).study_type, past)

    return load


def prompt(study):
    return prompt_for(study, study.items[0].id, "", form_in(study, study.items[0].id))


def is_right(study, reply):
    question = study.items[0]
    return study.types[question.id].is_correct(find_answer(study, question, "", "", reply).answer)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "inline"])
@pytest.mark.parametrize("heading", ["passage", "context", "article", "story", "body"])
def test_a_passage_is_sent(load, heading, ending):
    assert prompt(load({"id": "a", "text": "Who?", heading: STORY}, ending=ending)) == f"{STORY}\n\nWho?"
    assert not load.notices


def test_one_text_about_two_passages_is_two_questions_and_an_articles_id_is_not_theirs(load):
    rows = [{"example_id": "x", "article": text, "question": "Who?"} for text in (STORY, LONG)]
    ids = [question.id for question in load(*rows).items]
    assert ids == [question.id for question in load(*rows[::-1]).items][::-1]
    assert len(set(ids)) == 2


@pytest.mark.parametrize(
    ("cells", "named", "columns", "sent"),
    [
        ({"reading": LONG}, "reading", {"passage": ["reading"]}, LONG),
        ({"input": "Iron, neon"}, "input", {"passage": ["input"]}, "Iron, neon"),
        ({"context": "work"}, "context", {"passage": ["context"]}, "work"),
        ({"context": STORY, "story": LONG}, "story", {"passage": ["context", "story"]}, f"{STORY}\n\n{LONG}"),
        ({"text": STORY}, "question", {"text": ["text", "question"]}, STORY),
    ],
)
def test_what_may_be_part_of_the_question_is_refused_with_advice_that_works(load, cells, named, columns, sent):
    with pytest.raises(BadInput, match=f"q.jsonl:1: the column '{named}'.*`columns: {{{next(iter(columns))}: "):
        load(ASK | cells)
    assert prompt(load(ASK | cells, columns=columns)) == f"{sent}\n\nWhich gas?"


def test_notes_and_declined_or_listed_columns_stay_out(load):
    assert prompt(load(ASK | {"explanation": LONG, "other": {"solution": LONG}})) == "Which gas?"
    assert prompt(load(ASK | {"context": STORY, "reading": LONG}, columns={"passage": None})) == "Which gas?"
    assert prompt(load(ASK | {"context": "work"}, split_by=["context"])) == "Which gas?"


def test_a_kind_without_passages_refuses_one_until_it_is_made_part_of_the_text(load):
    with pytest.raises(BadInput, match="the column 'context'"):
        load(ASK | {"context": STORY}, kind="ledger")
    study = load(ASK | {"context": STORY}, kind="ledger", columns={"text": ["context", "question"]})
    assert study.items[0].text == f"{STORY}\n\nWhich gas?"
    assert load(ASK | {"context": STORY}, kind="ledger", columns={"passage": None}).items[0].text == "Which gas?"


@pytest.mark.parametrize(
    "row",
    [
        {"Record ID": "r", "Question": "Which gas?", "Correct Answer": "Neon\n", "Feedback_EV_1": LONG}
        | {"Incorrect Answer 1": "Iron", "Incorrect Answer 2": "Salt ", "Incorrect Answer 3": "Tin"},
        {"question": "Which gas?", "support": LONG, **WRONG},
        {"question": "Which gas?", "correct_answer": "Neon", "incorrect_answers": '["Tin", "Iron", "Salt"]'},
    ],
)
def test_right_and_wrong_answers_are_options_and_a_key(load, row):
    (question,) = load(row, ending="csv").items
    assert (sorted(question.options), question.answer_key) == (["Iron", "Neon", "Salt", "Tin"], "Neon")
    assert question.options == load(ASK | WRONG).items[0].options
    assert question.id == row.get("Record ID", id_from("Which gas?"))


def test_the_right_option_stands_in_every_place_about_as_often(load):
    questions = load(*({"question": f"Which gas {n}?", **WRONG} for n in range(200))).items
    places = Counter(question.options.index("Neon") for question in questions)
    assert all(30 < places[place] < 70 for place in range(4))


def test_options_in_the_text_of_a_multiple_choice_row(load):
    study = load(CHOICES | {"answer": "B", "image": "", "rationale": LONG})
    assert prompt(study).startswith("Which gas?\n\nA. Iron\nB. Neon\n\nEnd your")
    assert is_right(study, "Answer: B. Neon")
    with pytest.raises(BadInput, match="'answer_type' says multiple choice"):
        load(ASK | {"answer_type": "multipleChoice", "answer": "B"})


@pytest.mark.parametrize(
    ("given", "options"),
    [
        (["(A)Red", "(B)Blue"], ["Red", "Blue"]),
        ("A. Red|B. Blue", ["Red", "Blue"]),
        (["a) Red", "b) Blue"], ["Red", "Blue"]),
        (["E. coli", "B. subtilis"], ["E. coli", "B. subtilis"]),
        (["A.D. 12", "B.C. 12"], ["A.D. 12", "B.C. 12"]),
    ],
)
def test_options_lose_their_own_letters(load, given, options):
    (question,) = load(ASK | {"passage": None, "options": given, "label": "B", "answer": None}).items
    assert (question.options, question.answer_key) == (options, options[1])


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
@pytest.mark.parametrize(
    "cells",
    [
        {"answer": ["Jane Austen", "Austen"]},
        {"answer": {"value": "Jane Austen", "aliases": ["Austen"], "type": "Person"}},
        {"answers": {"text": ["Jane Austen", "Austen", "Austen"], "answer_start": [0, 5, 5]}},
        {"answers": [{"text": "Jane Austen"}, {"text": "Austen"}]},
        {"expected": ["Jane Austen", "Austen"]},
    ],
)
def test_any_of_several_keys_is_right(load, cells, ending):
    study = load(ASK | {name: json.dumps(c) if ending == "csv" else c for name, c in cells.items()}, ending=ending)
    assert [is_right(study, reply) for reply in ("Jane Austen", "Austen", "Dickens")] == [True, True, False]


@pytest.mark.parametrize("heading", ["target", "label"])
def test_a_heading_that_may_not_be_the_key_is_refused_by_name(load, heading):
    with pytest.raises(BadInput, match=f"the column '{heading}' may hold the right answers"):
        load(ASK | {heading: "Neon"})
    assert load(ASK | {heading: "Neon"}, columns={"answer_key": heading}).items[0].answer_key == "Neon"
    assert load(ASK | {heading: "Neon"}, columns={"answer_key": None}).items[0].answer_key is None


@pytest.mark.parametrize("cells", [{"answer": {"spans": ["Neon"]}}, {"options": "Iron|Neon", "answer": "It glows."}])
def test_a_key_that_cannot_be_read_is_refused(load, cells):
    with pytest.raises(BadInput, match="the column 'answer'"):
        load(ASK | cells)


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet", "xlsx"])
def test_no_is_right_where_the_key_is_false(load, ending):
    study = load(ASK | {"answer": False}, ending=ending)
    assert (is_right(study, "No"), is_right(study, "Yes")) == (True, False)


def test_a_second_turn_is_asked_unless_the_study_declines_it(load):
    rows = {"id": "a", "turns": ["Hi?"]}, {"id": "b", "turns": ["Ho?", "Sure?"]}
    assert ([load(*rows).follow_ups_to(item) for item in "ab"], load.notices) == ([[], ["Sure?"]], [])
    assert load(*rows, columns={"turns": None}).follow_ups_to("b") == []


@pytest.mark.parametrize(
    ("cells", "told"),
    [
        ({"context": STORY}, "without the passage in 'context'"),
        ({"instruction": "Ask the desk first."}, "without the instruction in 'instruction'"),
        ({"reading": LONG}, "the column 'reading'"),
        ({"expected": "Neon"}, "the column 'expected'"),
        ({"label": "Neon"}, "the column 'label'"),
        (WRONG, "already asked as free text"),
        (CHOICES, "already asked as free text"),
    ],
)
def test_an_asked_question_stays_as_it_was_and_its_study_is_told(load, cells, told):
    row = {"question": "Which gas?"} | cells
    then = {"id": id_from(row["question"]), "text": row["question"]}
    (now,) = load(row, asked=[then]).items
    assert (now.id, now.text, now.options, now.passage, now.retired) == (then["id"], then["text"], [], None, False)
    assert (now.answer_key, now.instruction) == (cells.get("correct_answer"), None)
    (notice,) = load.notices
    assert told in notice


def test_asked_options_keep_their_letters_and_new_ones_lose_them(load):
    then = {"id": "a", "text": "Which?", "options": ["(A)Red", "(B)Blue"]}
    old, new = load(then, then | {"id": "b"}, asked=[then]).items
    assert (old.options, new.options) == (then["options"], ["Red", "Blue"])


def test_a_lab_with_replies_opens_and_check_tells_it(tmp_path):
    root = make_lab(tmp_path / "lab", SETTINGS, {"quiz": {"kind": "counts", "models": ["alpha"], "questions": "q.csv"}})
    rows = [ASK, ASK | {"id": "b"}]
    file = save(root / "studies/quiz/q.csv", rows)
    take(root, "quiz", save(tmp_path / "replies.csv", [{"item": "a", "model": "alpha", "text": "Neon"}]))
    save(file, [row | {"context": STORY} for row in rows])
    assert [question.passage for question in load_lab(root).studies["quiz"].items] == [None, STORY]
    result = litmus(root, "check")
    assert result.exit_code == 0
    assert "q.csv:2: question 'a' is already asked without the passage" in result.output


def keyed_lab(folder, *keys):
    questions = [{"id": f"q{n}", "text": f"Sum {n}?", "answer": key} for n, key in enumerate(keys)]
    return make_lab(folder / "lab", SETTINGS, {"quiz": {"kind": "counts", "models": ["alpha"], "questions": questions}})


@pytest.mark.parametrize("key", ["(7)", "($7.50)", "7-", "NaN", "inf", "n/a", "#DIV/0!", "about 18"])
def test_a_spreadsheets_odd_cell_among_numeric_keys_is_refused(tmp_path, key):
    with pytest.raises(BadInput, match=r"question 'q2' .* among plain numbers"):
        load_lab(keyed_lab(tmp_path, "18", "1,200.5", key))


@pytest.mark.parametrize(
    ("keys", "right"), [(["3/4", "1e3", "(42)"], "42"), (["18", "-2", "(42)"], "42"), (["18", "2", "Rome"], "rome")]
)
def test_other_keys_may_stand_beside_numbers(tmp_path, keys, right):
    assert with_drafts(load_lab(keyed_lab(tmp_path, *keys))).studies["quiz"].types["q2"].right_answers == [right]


def test_an_asked_question_whose_key_is_too_long_is_told_of(load):
    load(ASK | {"answer": LONG}, asked=[{"id": "a", "text": "Which gas?", "answer_key": LONG}])
    (notice,) = load.notices
    assert "q.jsonl:1: the answer key of question 'a' is no short answer" in notice
