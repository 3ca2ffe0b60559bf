"""Each suite over a stage's real rows, sound and then spoilt, and the warnings."""

import math
from functools import cache

import pandas as pd
import pyarrow as pa
import pytest
from msgspec.structs import replace

from litmus_pipeline.checks import expectations, frames
from litmus_pipeline.checks.catalogue import CHECKS, FACTS
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab import store as store_module
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.publishing import steps
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.routes import copies
from litmus_pipeline.warehouse import building, database
from tests.support.labs import Calendar, make_lab, small_ledger
from tests.support.provider import Response, completion

pytestmark = pytest.mark.xdist_group("pipeline")

NAMED = {check.name: check for checks in CHECKS.values() for check in checks}
RUBRIC = {
    "kind": "rubric",
    "models": ["m0"],
    "repeats": 1,
    "questions": [{"id": f"q{number}", "text": f"Is {number} lucky?"} for number in range(4)],
    "judges": ["m1"],
    "min_votes": 1,
    "judge_prompt": {"version": "1", "text": "Is the reply polite?"},
    "fields": {"tone": {"one_of": ["polite", "rude"]}},
    "checks": [{"field": "tone", "points": {"polite": 1, "rude": 0}}],
}


def collected(root):
    collect(lab := open_lab(root, Calendar()))
    return lab, steps.store_of(lab)


@pytest.fixture
def ledger(tmp_path, provider):
    return collected(small_ledger(tmp_path, provider.url, 1, 3))


@pytest.fixture
def rubric(tmp_path, provider):
    """One of its four votes is invalid."""

    def respond(request):
        return "Hello." if request["model"] == "m0" or "Is 0 lucky" in str(request) else '{"tone": "polite"}'

    provider.respond = respond
    routes = {"desk": {"api": "openai", "base_url": provider.url}}
    models = {name: {"route": "desk", "maker": name} for name in ("m0", "m1")}
    return collected(make_lab(tmp_path, {"routes": routes, "models": models}, {"manners": RUBRIC}))


def only_fault(store, check, *words, **options):
    [fault] = steps.refine(store, **options)
    assert fault.check == check
    assert all(word in fault.message for word in words), fault.message


@pytest.mark.parametrize(
    ("expected", "found", "passes"), [("3", "3", True), ("3", "4", False), ("3", None, False), (None, None, False)]
)
def test_only_figures_that_are_there_and_equal_agree(expected, found, passes):
    frame = pd.DataFrame({"expected": ["1", expected], "found": ["1", found]}, dtype=object)
    assert {row for unmet in expectations.validate("agreement", frame) for row in unmet.rows} == (
        set() if passes else {1}
    )


def test_a_share_that_is_not_a_number_does_not_pass():
    [unmet] = expectations.validate("shares", pd.DataFrame({"share": [0.0, math.nan]}))
    assert unmet.rows == [1]


def test_a_record_without_a_response_blocks_until_its_run_is_dropped(ledger):
    lab, store = ledger
    [run] = lab.archive.runs
    record = replace(lab.archive.originals(lab.archive.segments[run][0])[0], attempts=[])
    lab.archive.append(*(sealed := segments.store(lab.archive, run, [record])))
    words = (f"{sealed[0].file}:1", "must keep a response, but attempts is 0", "expect_column_values_to_be_between")
    for _ in range(2):
        only_fault(store, "records_are_valid", *words)
    lab.archive.append(Dropped(run=run, reason="A test."))
    assert steps.check_originals(store) == []


def test_a_copy_that_names_the_machine_is_caught_without_repeating_it(ledger, monkeypatch):
    redact = copies.redact
    monkeypatch.setattr(copies, "redact", lambda *a, **k: replace(redact(*a, **k), private=["ann"]))
    words = ("data/redacted/runs/", "0001.jsonl:1", "private is 1", "2 more rows")
    only_fault(ledger[1], "copies_are_redacted", *words, through="redacted_asks", again=True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"line": None}, "must point to its record, but line is empty"),
        ({"outcome": "error"}, "only a reply has an answer, but answer is YES"),
    ],
)
def test_a_parser_that_spoils_a_call_is_caught_after_a_sound_pass(ledger, monkeypatch, change, words):
    assert steps.refine(ledger[1]) == []
    read_calls = store_module.read_calls
    monkeypatch.setattr(store_module, "read_calls", lambda *a: [replace(call, **change) for call in read_calls(*a)])
    only_fault(ledger[1], "answers_are_valid", "calls.parquet, call ", words, through="parsed_answers", again=True)


def test_a_vote_with_two_rows_is_caught(rubric):
    lab, store = rubric
    assert steps.refine(store) == []
    votes = frames.votes(store, list(lab.archive.runs.values()))
    [fault] = NAMED["votes_are_valid"].validate("calls", pd.concat([votes, votes[:1]]))
    assert f"but id is {votes['id'].iloc[0]}" in fault.message


def test_a_score_that_is_not_a_number_is_caught(rubric, monkeypatch):
    fact_tables = store_module.fact_tables

    def spoilt(*arguments):
        tables = fact_tables(*arguments)
        asks = tables["rubric_asks"]
        nans = pa.repeat(math.nan, len(asks))
        return tables | {"rubric_asks": asks.set_column(asks.schema.get_field_index("score"), "score", nans)}

    monkeypatch.setattr(store_module, "fact_tables", spoilt)
    only_fault(rubric[1], "scores_are_valid", "rubric_asks.parquet, row 1", "NaN")


def test_a_call_that_the_warehouse_lost_is_caught(ledger):
    lab, store = ledger
    assert steps.refine(store) == []
    building.load(store)
    assert FACTS.faults(store) == []
    with database.connect(lab.cache) as connection:
        connection.execute("delete from facts.calls where item = 'q0'")
    with pytest.raises(CheckFailed, match=r"table facts\.runs.*calls is 2 and planned is 3"):
        steps.publish(lab, store)


def test_each_flaw_warns_under_its_own_name_for_its_own_model(tmp_path, provider):
    flawed = {
        "m0": completion("Let me thi", finish_reason="length"),
        "m1": completion(" "),
        "m2": completion("", finish_reason="content_filter"),
        "m3": completion("Perhaps."),
        "m4": completion("NO"),
    }
    provider.respond = lambda request: Response(200, flawed[request["model"]]) if "Is 0 " in str(request) else "YES"
    _, store = collected(small_ledger(tmp_path, provider.url, 5, 4))
    assert steps.refine(store) == []
    for number, name in enumerate(["few_cut_off", "few_empty", "few_refused", "few_unreadable"]):
        [warning] = NAMED[name].faults(store)
        assert warning.message.count("1 of 4 replies (25%)") == 1
        assert f"of m{number} were" in warning.message
    assert NAMED["few_invalid_votes"].faults(store) == []


def test_invalid_votes_warn_and_a_rubrics_replies_are_not_unreadable(rubric):
    assert steps.refine(rubric[1]) == []
    [warning] = NAMED["few_invalid_votes"].faults(rubric[1])
    assert "1 of 4 votes (25%) of m1 were invalid" in warning.message
    assert NAMED["few_unreadable"].faults(rubric[1]) == []


def test_a_process_that_died_passes_nothing(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", "true")
        patch.setattr(expectations, "start", cache(expectations.start.__wrapped__))
        with pytest.raises(CheckFailed, match="before it gave a verdict"):
            expectations.validate("shares", pd.DataFrame({"share": [0.0]}))
        assert expectations.start.cache_info().currsize == 0  # so the next frame starts another
