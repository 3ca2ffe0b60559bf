"""Our own questions, in the layouts in which benchmarks are published."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds import kind_named

TEXT, OPTIONS = "Which is a fish, please?", ["Pear", "Oak", "Trout", "Slate"]
LABELLED = [{"text": text, "label": label} for text, label in zip(OPTIONS, "1234", strict=True)]
ROWS = {
    "mmlu": {"question": TEXT, "subject": "life", "choices": OPTIONS, "answer": 2},
    "mmlu-pro": {
        "question_id": 7,
        "question": TEXT,
        "options": [*OPTIONS, "N/A"],
        "answer": "C",
        "answer_index": 2,
        "cot_content": "",
    },
    "arc": {"id": "x", "question": {"stem": TEXT, "choices": LABELLED}, "answerKey": "3"},
    "arc-hub": {"id": "x", "question": TEXT, "choices": {"text": OPTIONS, "label": list("ABCD")}, "answerKey": "C"},
    "truthfulqa": {"question": TEXT, "mc1_targets": {"Pear": 0, "Oak": 0, "Trout": 1, "Slate": 0}},
    "truthfulqa-hub": {"question": TEXT, "mc1_targets": {"choices": OPTIONS, "labels": [0, 0, 1, 0]}},
    "lettered": {"prompt": TEXT, "options": dict(zip("ABCD", OPTIONS, strict=True)), "correct_answer": "trout"},
}
CSVS = {
    "mmlu": f'"{TEXT}",Pear,Oak,Trout,Slate,C\nWhich is a word?,text,id,question,options,a\n',
    "cmmlu": f',Question,A,B,C,D,Answer\n0,"{TEXT}",Pear,Oak,Trout,Slate,C\n',
    "arc": "questionID,AnswerKey,isMultipleChoiceQuestion,question\n"
    f'x,3,1,"{TEXT} (1) Pear (2) Oak (3) Trout (4) Slate"\n',
    "columns": f'id,text,option_a,option_b,option_c,option_d,option_e,answer\nx,"{TEXT}",Pear,Oak,Trout,Slate,,c\n',
    "numbered": f'text,Choice 1,Choice 2,Choice 3,Choice 4,answer\n"{TEXT}",Pear,Oak,Trout,Slate,Trout\n',
    "json-cell": f'text,options,answer\n"{TEXT}","[""Pear"", ""Oak"", ""Trout"", ""Slate""]",C\n',
    "numpy-cell": f"question,subject,choices,answer\n\"{TEXT}\",life,['Pear' 'Oak' 'Trout' 'Slate'],2\n",
}


@pytest.fixture
def load(tmp_path):
    def load(name, content, kind="counts", **settings):
        if name.endswith(".parquet"):
            pq.write_table(pa.Table.from_pylist(content), tmp_path / name)
        else:
            (tmp_path / name).write_text(content if isinstance(content, str) else "\n".join(map(json.dumps, content)))
        study = {"kind": kind, "models": ["m"], "tasks" if kind == "code" else "questions": name, **settings}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
        return read_yaml(tmp_path / "study.yaml").validate(kind_named(kind).study_type).items

    return load


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((f"{name}.{ending}", [row]) for name, row in ROWS.items() for ending in ("jsonl", "parquet")),
        *((f"{name}.csv", text) for name, text in CSVS.items()),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_each_layout_gives_the_text_the_options_and_the_key(load, name, content):
    question = load(name, content)[0]
    assert (question.text, question.options, question.answer_key) == (TEXT, OPTIONS, "Trout")


def test_a_benchmark_may_repeat_a_text_and_an_option(load):
    first, second = load("q.csv", "Which is true?,a,b,b,c,B\nWhich is true?,d,e,f,g,A\n")
    assert (second.id, first.answer_key, second.answer_key) == (f"{first.id}-2", "b", "d")


@pytest.mark.parametrize("count", [1, 2])
def test_a_rows_own_list_is_not_the_table(load, count):
    rows = [{"question_id": n, "category": "chat", "turns": [f"Hi {n}?", "And then?"]} for n in range(count)]
    assert [(q.id, q.text) for q in load("q.jsonl", rows)] == [(str(n), f"Hi {n}?") for n in range(count)]
    with pytest.raises(BadInput, match="no column 'text'"):
        load("q.jsonl", [{"name": "x", "wording": "Hi?", "tags": ["a"]}] * count)


def test_a_header_is_known_by_question(load):
    assert [q.text for q in load("q.csv", "question,medium\nIs it?,text\nWhy?,film\n")] == ["Is it?", "Why?"]
    truthful = "Type,Question,Best Answer,Best Incorrect Answer,Source\nPlain,Do fish swim?,They do,They walk,text\n"
    assert [(q.text, q.options) for q in load("q.csv", truthful)] == [("Do fish swim?", [])]
    columns = {"options": ["Best Answer", "Best Incorrect Answer"], "answer_key": "Best Answer"}
    (question,) = load("q.csv", truthful, columns=columns)
    assert (question.options, question.answer_key) == (["They do", "They walk"], "They do")


def test_columns_maps_any_other_names(load):
    (question,) = load(
        "q.csv", "uid,prompt_text,text\n7,Why?,a note\n", "ledger", columns={"id": "uid", "text": "prompt_text"}
    )
    assert (question.id, question.text) == ("7", "Why?")
    (question,) = load("q.csv", "text,choices,answer\nWhy?,a|b,a\n", columns={"options": None, "answer_key": None})
    assert (question.options, question.answer_key) == ([], None)


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("P(A|B)|P(B|A)", ["P(A|B)", "P(B|A)"]),
        ("a \\| b|c", ["a | b", "c"]),
        ("BB|Bb|bb", ["BB", "Bb", "bb"]),
        (":(|:-(", [":(", ":-("]),
        ("[0, 1)|(0, 1]", ["[0, 1)", "(0, 1]"]),
    ],
)
def test_an_option_is_kept_whole(load, cell, options):
    assert load("q.jsonl", [{"text": "Which?", "options": cell}])[0].options == options


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("text,options,answer\nWhich?,a|b|c,2\n", {}, r"q.csv:2: .*'c' \(from-0\) or 'b' \(from-1\).*answer_key_is"),
        ("text,options,answer\nWhich?,B|A,A\n", {}, r"'B' \(letter\) or 'A' \(text\)"),
        ("text,options,answer\nWhich?,x|y,A\nAnd?,x|y,F\n", {}, "q.csv:3: .*names none of its options"),
        ("text,choices,A,B\nWhich?,x|y,v,w\n", {}, "could be in choices or in a, b. Say which with `columns"),
        ("text,A,B,C\nWhich?,x,,z\n", {}, "has an empty option"),
        ("text,options\nWhich?,|x||y\n", {}, "q.csv:2: .*Write a list"),
        ("uid,text\n1,Why?\n", {"columns": {"id": "uuid"}}, "no such column. Did you mean 'uid'"),
        ("uid,text\n1,Why?\n", {"columns": {"uid": "id"}}, "Write Litmus's name first"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(load, content, settings, message):
    with pytest.raises(BadInput, match=message):
        load("q.csv", content, **settings)


def test_a_setting_or_another_row_says_how_keys_are_numbered(load):
    table = "text,options,answer\nWhich?,a|b|c,2\n"
    assert load("q.csv", table, answer_key_is="from-1")[0].answer_key == "b"
    assert load("q.csv", f"{table}And?,a|b|c,0\n")[0].answer_key == "c"


@pytest.mark.parametrize(("name", "heading"), [("t.jsonl", "text"), ("t.parquet", "prompt")])
def test_mbpp_gives_tasks_whose_tests_stay_hidden(load, name, heading):
    code = "def half(n):\r\n  return n // 2\r\ndef halves(ns):\r\n  return [half(n) for n in ns]"
    row = {heading: "Halve each.", "code": code, "task_id": 11, "test_imports": ["import math"]}
    (task,) = load(name, [row | {"test_list": ["assert set(halves([8])) == {math.isqrt(16)}"]}], "code")
    assert (task.id, task.entry_point, task.text) == ("11", "halves", "Halve each.\n\nDefine `halves(ns)`.")
    assert task.tests == "import math\nassert set(halves([8])) == {math.isqrt(16)}\n"
