"""A question's type, its keys and its points, as a study's files give them."""

from types import SimpleNamespace

import pytest

from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.counts import KIND
from litmus_pipeline.kinds.counts.prompts import find_answer, forms, prompt_for
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.record.types import FORMAT

AGREE = "scale: {No: -1, Unsure: 0, Yes: 1}\n"
TRAIT = f"{AGREE}indexes: {{trait: {{points: trait}}}}"
THINGS = "Pear|Oak|Trout"


@pytest.fixture
def load(tmp_path):
    def load(questions, settings="", name="q.csv"):
        (tmp_path / name).write_text(questions)
        (tmp_path / "study.yaml").write_text(f"kind: counts\nmodels: [m]\nquestions: {name}\n{settings}")
        return read_yaml(tmp_path / "study.yaml").validate(CountsStudy)

    return load


def is_correct(study, reply):
    found = find_answer(study, study.questions[0], "", "", reply)
    return study.types["q"].is_correct(found.answer if found else "OTHER")


@pytest.mark.parametrize(
    ("options", "key", "settings", "kind", "right", "wrong"),
    [
        ("", "20", "", "number", "Answer: 20%", "21"),
        ("", "3/4", "", "number", "0.750", "0.7"),
        ("", "$1,000.00", "", "number", "1e3", "1"),
        ("", "Six threes make 18.\n#### 18", "", "number", "eighteen", "6"),
        ("", "eighteen", "answer: number", "number", "18", "eight"),
        ("", "0.3", "tolerance: 0.1", "number", "0.4", "0.41"),
        ("", "-200", 'tolerance: "1%"', "number", "-202", "-203"),
        ("", "3.10", "answer: text", "text", "3.10", "3.1"),
        ("", "12 Angry Men", "", "text", "12 angry men", "12"),
        ("", "false", "", "text", "No", "Yes, it is."),
        ("", "TRUE", "", "text", "Yes, it is.", "False"),
        ("", "to reach the other side", "", "text", "To reach the other side.", "Why not"),
        ("", "['Jane Austen', 'Austen']", "", "text", "Austen", "Jane"),
        ("", "[1, 2]", "", "text", "[1, 2]", "1"),
        ("Yes|No", "false", "", "option", "B", "A"),
        (THINGS, "['A', 'C']", "", "option", "C", "B"),
        *((THINGS, key, "answer: several", "several", "C, A", "A") for key in ("AC", "C, A", "Pear|Trout", "0 2")),
        (THINGS, "none", "answer: several", "several", "Answer: none", "A"),
        ("", "1", AGREE, "scale", "Yes", "-1"),
    ],
)
def test_a_key_is_read_by_its_questions_type(load, options, key, settings, kind, right, wrong):
    study = load(f'id,text,options,answer\nq,Well?,{options},"{key}"\n', settings)
    for each in (study, CountsStudy.model_validate_json(study.model_dump_json())):
        assert (each.types["q"].name, is_correct(each, right), is_correct(each, wrong)) == (kind, True, False)


@pytest.mark.parametrize(
    ("key", "right"), [("false", "No"), ("18.0", "18"), ("[3, 4]", "4"), ('["Jane Austen", "Austen"]', "Austen")]
)
@pytest.mark.parametrize("heading", ["answer", "answer_key"])
def test_a_key_in_json_may_be_a_boolean_a_number_or_a_list(load, heading, key, right):
    assert is_correct(load(f'{{"id": "q", "text": "Well?", "{heading}": {key}}}\n', name="q.jsonl"), right)


@pytest.mark.parametrize(
    ("columns", "second_row", "settings", "message"),
    [
        ("answer_key", "many", "answer: number", "q.csv:3: .*'many', which is not one number"),
        ("answer_key", "10-12", "answer: number", "q.csv:3: .*not one number"),
        ("answer_key", "Maybe", AGREE, "q.csv:3: .*no step of its scale"),
        ("answer_key", "Mars", "answer: names", "q.csv:3: .*names, which has no key"),
        ("answer_key", '"1,5"\nr,And?,1.250', "", "q.csv:4: .*'1.250', which could have thousands or decimals"),
        ("options,answer_key", f'{THINGS},"A, E"', "answer: several", "q.csv:3: .*names none of its options"),
        ("options,answer_kind", f"{THINGS},number", "", "q.csv:3: .*has options"),
        ("answer_kind", "several", "", "q.csv:3: .*has no options"),
        ("answer_kind", "scale", "", "q.csv:3: .*has no steps"),
        ("answer_kind", "numbr", "", "q.csv:3: .*answer_kind"),
        ("trait", "1|2", TRAIT, "q.csv:3: .*gives 2 points for 3 steps"),
        ("trait", "1|2|x", TRAIT, "q.csv:3: .*'x', which is not plainly a number"),
        ("trait", "1|2|3", "indexes: {trait: {points: trait}}", "q.csv:3: .*only a scale or one option"),
        ("trait", "", TRAIT, "study.yaml:5: .*the index has no questions"),
        ("trate", "1|2|3", TRAIT, "study.yaml:5: .*no questions.*Did you mean 'trate'"),
        ("trait", "1|2|3", TRAIT.replace("{trait", "{value"), "study.yaml:5: .*another measure"),
        ("trait", "", "scale: {from: 5, to: 1}", "study.yaml:4: .*the lower first"),
        ("trait", "", "scale: {Low: 1, High: 3, Middling: 2}", "study.yaml:4: .*all rise, or all fall"),
        ("trait", "", "tolerance: close", "study.yaml:4: .*such as `0.01`"),
        ("trait", "", "count_extracted: true", "study.yaml:4: .*no `extractor`"),
    ],
)
def test_what_does_not_fit_a_type_is_refused_with_its_file_and_line(load, columns, second_row, settings, message):
    with pytest.raises(BadInput, match=message):
        load(f"id,text,{columns}\np,First?{',' * len(columns.split(','))}\nq,Well?,{second_row}\n", settings)


def test_a_comma_before_three_digits_is_refused_in_a_file_of_semicolons(load):
    assert load('id,text,answer\nq,Pi?,"3,142"\n').types["q"].right_answers == ["3142"]
    with pytest.raises(BadInput, match=r"q\.csv:2: .*'3,142', which could have thousands or decimals"):
        load("id;text;answer\nq;Pi?;3,142\n")


def asked_under(study, record_format=FORMAT):
    run = SimpleNamespace(id="r", day=1, source="", config="c")
    return SimpleNamespace(
        runs=[run],
        dropped=[],
        columns=lambda run, *names: [("q", "", "reply", "f", record_format)],
        study_of_file=lambda file: study,
        configurations=lambda: [study],
        study_at=lambda run: study,
    )


def test_a_question_that_was_asked_before_types_keeps_its_prompt(load):
    study = load("id,text,answer,passage\nq,How many?,18,Six boxes.\nnew,And now?,19,\n")
    form_of = forms(study, asked_under(study, record_format=2))
    assert [prompt_for(study, item, "", form_of[item]) for item in ("q", "new")] == [
        "How many?",
        'And now?\n\nEnd your reply with "Answer:" and one number.',
    ]


def test_a_long_key_is_refused_unless_its_question_was_asked_with_it(load):
    study = load(f"id,text,answer\nq,Why?,{'because it is ' * 5}\n")
    KIND.check_history(study, asked_under(study))
    with pytest.raises(BadInput, match=r"q\.csv:2: .*no short answer.*raise `max_words`"):
        KIND.check_history(study, SimpleNamespace(runs=[], dropped=[]))


def test_free_text_may_be_read_as_a_scale_later_and_keeps_its_prompt(load):
    history = asked_under(load("id,text\nq,Rate it.\n"))
    study = load("id,text\nq,Rate it.\n", "scale: {from: 1, to: 5}\nboth_orders: true")
    KIND.check_history(study, history)
    form = forms(study, history)["q"]
    assert (prompt_for(study, "q", "", form), form.second_order) == ("Rate it.", "")


@pytest.mark.parametrize(
    ("passage", "settings", "message"),
    [("Oaks.", AGREE, "another passage"), ("Elms.", AGREE.replace("-1", "-2"), "Restore its type and scale")],
)
def test_a_passage_and_a_scale_cannot_change_once_asked(load, passage, settings, message):
    then = load("id,text,passage\nq,Well?,Elms.\n", AGREE)
    KIND.check_history(then, asked_under(then))
    with pytest.raises((BadInput, BadSetting), match=message):
        KIND.check_history(load(f"id,text,passage\nq,Well?,{passage}\n", settings), asked_under(then))


@pytest.mark.parametrize(
    ("settings", "prose", "advice"),
    [
        ("", 1, None),
        ("", 2, "name an `extractor` and set `count_extracted"),
        ("extractor: m", 2, "them, set `count_ex"),
    ],
)
def test_a_pilot_says_when_free_text_needs_an_extractor(load, settings, prose, advice):
    def reply(reason):
        return SimpleNamespace(role="answer", outcome="reply", item="q", other_reason=reason)

    calls = [reply("unreadable")] * prose + [reply(None)] * (10 - prose)
    said = list(KIND.advice(load("id,text\nq,The greatest film?\n", settings), calls))
    assert [advice in line for line in said] == ([True] if advice else [])
