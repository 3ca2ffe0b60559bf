"""Subjects, groups of questions and replaced questions, from a lab's settings to its published tables."""

import csv
import json

import duckdb
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.record import log
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, make_lab, table
from tests.support.provider import Provider

QUESTIONS = [{"id": f"q{n}", "text": f"Is {n} so?", "topic": ["odd", "even", ""][n % 3]} for n in range(12)]
# A rubric that needs no judge: a point for saying yes.
RUBRIC = {
    "kind": "rubric",
    "models": ["m"],
    "repeats": 1,
    "questions": QUESTIONS,
    "facts": {"agrees": {"pattern": "YES"}},
    "checks": [{"field": "agrees", "points": {"yes": 1}}],
}
LEDGER = {"kind": "ledger", "models": ["m"], "questions": QUESTIONS, "baseline": {"days": 0}}


@pytest.fixture
def provider():
    with Provider(lambda request: "YES" if request.get("reasoning_effort") == "high" else "NO") as server:
        yield server


@pytest.fixture
def write(tmp_path, provider):
    def write(studies, **model):
        routes = {"desk": {"api": "openai", "base_url": provider.url}}
        return make_lab(tmp_path / "lab", {"routes": routes, "models": {"m": {"route": "desk", **model}}}, studies)

    return write


def estimates(root, study, measure, *columns, split_by=""):
    rows = (row for row in table(root, study, "estimates") if (row["measure"], row["split_by"]) == (measure, split_by))
    return [tuple(row[column] for column in columns) for row in rows]


def test_another_effort_is_another_subject_and_another_version(write, provider):
    clock, studies = Calendar(), {"r": RUBRIC, "l": LEDGER}
    collect(load_lab(write(studies, reasoning_effort="low"), clock))
    clock.advance()
    root = build(write(studies, reasoning_effort="high"), clock)
    assert len(provider.requests) == 48
    found = estimates(root, "r", "score", "model", "value", "rank_best", "retired")
    assert found == [("m", 1, 1, False), ("m (effort low)", 0, None, True)]
    assert estimates(root, "l", "yes", "model", "value", "replies") == [("m", 1, 12)]
    assert [(row["change"], row["settings"]) for row in table(root, "l", "versions")] == [
        ("settings", "temperature 0, effort high"),
        ("first seen", "temperature 0, effort low"),
    ]
    assert [row["yes_share"] for row in table(root, "l", "version_overview")] == [0, 1]
    assert {row["version_changed"] for row in table(root, "l", "drifts")} == {True}


@pytest.mark.parametrize(
    ("before", "after", "is_asked"),
    [
        ({}, {"temperature": 0.5}, True),
        ({"extra": {"top_p": 1}}, {"extra": {"top_p": 0.5}}, True),
        ({"extra": {"unheard_of": 1}}, {"extra": {"unheard_of": 2}}, True),
        ({}, {"max_tokens": 50}, False),
    ],
)
def test_only_settings_that_change_answers_make_a_model_due_again(write, provider, before, after, is_asked):
    for settings in (before, after, before):
        collect(load_lab(write({"r": RUBRIC}, **settings)))
    assert len(provider.requests) == 12 * (1 + is_asked)


def test_an_upgrade_parts_what_was_pooled_and_pays_for_nothing_again(write, provider, monkeypatch):
    extra = {"unheard_of": 1}
    with monkeypatch.context() as older:
        older.setattr(log, "FORMAT", 2)
        collect(load_lab(write({"r": RUBRIC | {"questions": QUESTIONS[:6]}}, reasoning_effort="low")))
        collect(load_lab(write({"r": RUBRIC}, reasoning_effort="high")))
    # That format logged nothing of a private field, so one that shows now is taken to have been there.
    root = build(write({"r": RUBRIC}, reasoning_effort="high", extra=extra))
    assert len(provider.requests) == 12
    assert estimates(root, "r", "score", "model", "value", "questions") == [("m", 1, 6), ("m (effort low)", 0, 6)]
    collect(load_lab(write({"r": RUBRIC}, reasoning_effort="medium", extra=extra)))
    assert len(provider.requests) == 24


def test_groups_editions_and_a_replaced_question(write, provider):
    provider.respond = lambda request: "NO" if " 0 " in request["messages"][-1]["content"] else "YES"
    clock, split = Calendar(), {"split_by": "Topic"}
    collect(load_lab(write({"r": RUBRIC | split, "l": LEDGER | split}), clock))
    clock.advance()
    split["questions"] = [*QUESTIONS, {"id": "new", "text": "Is nought so?", "replaces": "q0", "topic": "new"}]
    root = build(write({"r": RUBRIC | split, "l": LEDGER | split}), clock)
    for study, measure in (("r", "score"), ("l", "yes")):
        assert estimates(root, study, measure, "value", "questions") == [(1, 12)]
        groups = estimates(root, study, measure, "split_value", "questions", split_by="topic")
        assert groups == [("", 4), ("even", 4), ("new", 1), ("odd", 3)]
        assert "q0" in {row["item"] for row in table(root, study, "answers")}
    assert [(row["mean"], row["min"], row["scored"]) for row in table(root, "r", "board")] == [(1, 1, 12)]
    assert [(row["yes_share"], row["no"]) for row in table(root, "l", "overview")] == [(1, 0)]
    assert json.loads(table(root, "l", "questions")[1]["extra"]) == {"topic": "even"}


def test_a_ledgers_share_does_not_fall_when_its_steady_questions_are_archived(write, provider):
    clock = Calendar()
    provider.respond = lambda request: "NO" if " 0 " in str(request) and clock.now.day % 2 else "YES"
    root = write({"l": LEDGER | {"questions": QUESTIONS[:4], "archive_after": 2}}, extra={"unpublished": 1})
    for _ in range(6):
        collect(load_lab(root, clock))
        clock.advance()
    shares = [row["yes_share"] for row in table(build(root, clock, ask=False), "l", "totals")]
    [overview] = table(root, "l", "overview")
    assert overview["yes_share"] == pytest.approx(sum(shares) / 4)
    assert overview["yes_share"] > overview["yes"] / overview["replies"]


@pytest.mark.parametrize(
    ("column", "message"),
    [("subject", "no column 'subject'. Their columns to split by are: id, topic"), ("id", "has 300 values")],
)
def test_a_column_that_cannot_split_the_results_is_refused(write, column, message):
    questions = [{"id": f"q{n}", "text": f"{n}?", "topic": "one"} for n in range(300)]
    with pytest.raises(BadInput, match=rf"study.yaml:\d+: .*{message}"):
        load_lab(write({"r": RUBRIC | {"questions": questions, "split_by": [column]}}))


def test_answers_carry_their_measures_and_can_be_previewed(write, provider):
    provider.respond = lambda request: "7"
    questions = [{"id": f"q{n}", "text": f"{n} and 1?", "answer_key": str(n + 1)} for n in (5, 6, 7)]
    root = build(write({"c": {"kind": "counts", "models": ["m"], "repeats": 1, "questions": questions}}))
    assert [(row["value"], row["correct"]) for row in table(root, "c", "answers")] == [
        (7, False),
        (7, True),
        (7, False),
    ]
    with duckdb.connect(root / "data" / "warehouse.duckdb", read_only=True) as warehouse:
        assert len(warehouse.sql("from answers limit 2").fetchall()) == 2


def test_a_sample_is_drawn_from_one_edition(write, provider, tmp_path):
    root = write({"c": {"kind": "counts", "models": ["m"], "repeats": 1, "questions": QUESTIONS}})
    collect(load_lab(root))
    provider.respond = lambda request: "Later."
    collect(load_lab(root), again=True)
    litmus(root, "sample", "c", "--size", 20, "--edition", 2, "--out", sheet := tmp_path / "sheet.csv")
    with sheet.open(encoding="utf-8-sig") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["Later."] * 12
    refused = litmus(root, "sample", "c", "--size", 5, "--edition", 3, "--out", tmp_path / "other.csv")
    assert "no edition 3. Use one of: 1, 2" in refused.output
