"""Each check over a stage's real rows, sound and then spoilt."""

import math
import os
import re
import shutil
from datetime import date, timedelta

import httpx
import pandas as pd
import pyarrow as pa
import pytest
from msgspec.structs import replace

from litmus_pipeline.calls import store as store_module
from litmus_pipeline.checks import data_docs, evaluation, suites
from litmus_pipeline.checks.evaluation import Check, CheckedPart, evaluate
from litmus_pipeline.checks.registry import CHECKS, evaluate_unchecked, require_passed
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate import copies
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.publishing.steps import store_of
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.warehouse import database
from tests.support.labs import Calendar, build, litmus, make_lab, small_ledger
from tests.support.provider import Provider, Response, completion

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


def scored(root, clock=None):
    """The store of the lab, once it has asked what is due and every run is scored."""
    collect(lab := load_lab(root, clock or Calendar()))
    copy_segments(lab.archive, list(lab.archive.runs.values()))
    return scored_again(store_of(lab))


def scored_again(store, *stages):
    runs = list(store.archive.runs.values())
    for stage in stages:
        store.forget(runs, stage)
    for run in runs:
        store.parse(run)
        store.score(run)
    return store


@pytest.fixture
def ledger(tmp_path, provider):
    return scored(small_ledger(tmp_path, provider.url, 1, 3))


@pytest.fixture
def rubric(tmp_path, provider):
    """One of its four votes is invalid."""

    def respond(request):
        return "Hello." if request["model"] == "m0" or "Is 0 lucky" in str(request) else '{"tone": "polite"}'

    provider.respond = respond
    routes = {"desk": {"api": "openai", "base_url": provider.url}}
    models = {name: {"route": "desk", "maker": name} for name in ("m0", "m1")}
    return scored(make_lab(tmp_path, {"routes": routes, "models": models}, {"manners": RUBRIC}))


def faults(store, through="scored_replies", **options):
    results = (result for _, result in evaluate_unchecked(store, through, **options))
    return {result.check.name: result.message for result in results if not result.passed}


def only_fault(store, check, *words, **options):
    found = faults(store, **options)
    assert list(found) == [check]
    assert all(word in found[check] for word in words), found


def test_a_fault_shows_until_it_is_mended_and_only_new_days_are_read(tmp_path, provider):
    root, clock, check = small_ledger(tmp_path, provider.url, 1, 3), Calendar(), NAMED["originals_as_sealed"]
    store = scored(root, clock)
    assert faults(store) == {}
    path = min(store.archive.root.glob("runs/*/*-0001.jsonl"))
    sound = path.read_bytes()
    path.write_bytes(sound.replace(b"YES", b"NO!"))
    for _ in range(2):
        clock.advance()
        result = evaluate(check, store := scored(root, clock), [clock().date()])
        assert f"{path.name}: its SHA-256 should be" in result.message
    path.write_bytes(sound)
    result = evaluate(check, store, [clock().date()])
    assert (result.passed, result.days_covered) == (True, "3 days, from 2026-03-02 to 2026-03-04")
    assert faults(store) == {}

    clock.advance()
    result = evaluate(NAMED["answers_are_valid"], store := scored(root, clock))
    assert (result.counted, result.rows_read) == ("Validated 12 calls.", 3)
    assert faults(store) == {}
    assert list(evaluate_unchecked(store, "scored_replies")) == []


def test_damage_that_keeps_a_files_size_and_time_is_found_by_rehashing_and_stays_known(ledger):
    assert faults(ledger) == {}
    path = min(ledger.archive.root.glob("runs/*/*-0001.jsonl"))
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"YES", b"NO!"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    only_fault(ledger, "originals_as_sealed", path.name, rehash=True)
    only_fault(ledger, "originals_as_sealed", path.name)


@pytest.mark.parametrize("suite", ["scored_files", "redaction"])
def test_every_part_at_fault_is_named_however_many_rows_fail(ledger, monkeypatch, suite):
    def part(number):
        wrong = number % 3 > 0
        cells = {"sha256": "b" if wrong else "a", "written_sha256": "a", "private_names": int(wrong)}
        rows = pd.DataFrame({"where": [f"part {number}"] * 3000, "address_length": 0} | cells)
        return CheckedPart(str(number), [], None, lambda: rows)

    monkeypatch.setattr(evaluation, "ROWS_AT_ONCE", 12_000)
    check = Check("made_up", "", suite, lambda store: map(part, range(7)), "{rows}", "Mend it.")
    for rows_read in (21_000, 12_000):
        result = evaluate(check, ledger)
        assert [fault.partition(":")[0] for fault in result.faults] == ["part 1", "part 2", "part 4", "part 5"]
        assert (result.rows_read, result.counted) == (rows_read, "21,000")


def test_an_expectation_that_cannot_be_evaluated_passes_nothing(ledger):
    part = CheckedPart("one", [], None, lambda: pd.DataFrame({"where": ["here"], "sha256": "a"}))
    for _ in range(2):
        with pytest.raises(CheckFailed, match="could not evaluate"):
            evaluate(Check("made_up", "", "scored_files", lambda store: [part], "", ""), ledger)


def test_a_figure_that_is_missing_on_both_sides_does_not_agree():
    assert not suites.validate("scored_files", pd.DataFrame({"sha256": [None], "written_sha256": [None]})).success


def test_a_record_without_a_response_blocks_until_its_run_is_dropped(ledger):
    archive = ledger.archive
    [run] = archive.runs
    record = replace(archive.originals(archive.segments[run][0])[0], attempts=[])
    archive.append(*(sealed := segments.store(archive, run, [record])))
    words = (f"{sealed[0].file}:1", "must keep a response, but attempts is 0")
    for _ in range(2):
        only_fault(ledger, "records_are_valid", *words, through="redacted_asks")
    archive.append(Dropped(run=run, reason="A test."))
    assert faults(ledger, "redacted_asks") == {}


def test_a_copy_that_names_the_machine_is_caught_without_repeating_it(tmp_path, provider, monkeypatch):
    redact = copies.redact
    monkeypatch.setattr(copies, "redact", lambda *a, **k: replace(redact(*a, **k), private=["ann"]))
    words = ("data/redacted/runs/", "0001.jsonl:1", "private_names is 1", "2 more rows")
    only_fault(scored(small_ledger(tmp_path, provider.url, 1, 3)), "copies_are_redacted", *words)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"line": None}, "must point to its record, but line is empty"),
        ({"outcome": "error"}, "only a reply has an answer"),
        ({"id": "same"}, "must have one row, but call is same"),
    ],
)
def test_a_parser_that_spoils_a_call_is_caught_after_a_sound_pass(ledger, monkeypatch, change, words):
    assert faults(ledger) == {}
    read_calls = store_module.read_calls
    monkeypatch.setattr(store_module, "read_calls", lambda *a: [replace(call, **change) for call in read_calls(*a)])
    only_fault(scored_again(ledger, "parsed"), "answers_are_valid", "calls.parquet, call ", words)


def test_a_vote_that_the_parser_lost_is_caught(rubric, monkeypatch):
    read_calls = store_module.read_calls
    monkeypatch.setattr(store_module, "read_calls", lambda *arguments: read_calls(*arguments)[:-1])
    found = faults(scored_again(rubric, "parsed"))
    assert "replies + errors + unsent should be 8, but is 7" in found["outcomes_add_up"]
    assert "replies + errors + unsent should be 4, but is 3" in found["votes_add_up"]


def test_a_run_that_is_not_scored_is_a_fault(ledger):
    ledger.forget(ledger.archive.runs.values(), "scored")
    only_fault(ledger, "every_run_scored", "run daily-2026-03-02-1 is not scored")


@pytest.mark.parametrize("number", [math.nan, -math.inf])
def test_a_score_that_is_not_finite_is_caught(rubric, monkeypatch, number):
    fact_tables = store_module.fact_tables

    def spoilt(*arguments):
        tables = dict(fact_tables(*arguments))
        asks = tables["rubric_asks"]
        numbers = pa.repeat(number, len(asks))
        tables["rubric_asks"] = asks.set_column(asks.schema.get_field_index("score"), "score", numbers)
        return tables.items()

    monkeypatch.setattr(store_module, "fact_tables", spoilt)
    only_fault(scored_again(rubric, "scored"), "scores_are_valid", "rubric_asks.parquet, row 1")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with Provider() as provider:
        return build(small_ledger(tmp_path_factory.mktemp("built"), provider.url, 2, 3), Calendar())


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("facts.calls", "from {} where item <> 'q0'", "its number of calls should be 6, but is 4"),
        ("ledger_totals", "select * replace (yes + 1 as yes) from {}", "column yes: the cell should be 1, but is 2"),
        ("ledger_totals", "select * replace (null::int as yes) from {}", "should be 1, but is empty"),
        ("ledger_totals", "from {} where item <> 'q0'", "row q0 / m. / desk, .* but is no such row"),
        ("ledger_totals", "from {0} union all (from {0} limit 1)", "should be no such row"),
        ("costs", "select * replace (cost_usd + 1e-6 as cost_usd) from {}", "column cost_usd: .* 0.003, but is 0.0030"),
        ("costs", "select * replace ('nan'::double as cost_usd) from {}", "but is nan"),
        ("costs", "select * replace (cost_usd + 1e-13 as cost_usd) from {}", None),
    ],
)
def test_a_warehouse_that_differs_from_the_files_is_caught(built, tmp_path, table, change, message):
    lab = load_lab(shutil.copytree(built, tmp_path / "lab"), Calendar())
    with database.connect(lab.cache) as connection:
        connection.execute(f"create table changed as {change.format(table)}")
        kind = connection.sql(f"select table_type from information_schema.tables where table_name = '{table}'")
        connection.execute(f"drop {'view' if kind.fetchall() == [('VIEW',)] else 'table'} {table}")
        connection.execute(f"create table {table} as from changed")
    result = evaluate(NAMED["facts_are_valid" if table == "facts.calls" else "totals_equal_a_recount"], store_of(lab))
    assert re.search(message, result.message) if message else result.passed, result.message
    if message:
        with pytest.raises(CheckFailed):
            require_passed(store_of(lab))


def test_each_flaw_warns_under_its_own_name_for_its_own_model(tmp_path, provider):
    flawed = {
        "m0": completion("Let me thi", finish_reason="length"),
        "m1": completion(" "),
        "m2": completion("", finish_reason="content_filter"),
        "m3": completion("Perhaps."),
        "m4": completion("NO"),
    }
    provider.respond = lambda request: Response(200, flawed[request["model"]]) if "Is 0 " in str(request) else "YES"
    store = scored(small_ledger(tmp_path, provider.url, 5, 4))
    for number, name in enumerate(["few_cut_off", "few_empty", "few_refused", "few_unreadable"]):
        result = evaluate(NAMED[name], store)
        [warning] = result.faults
        assert f"model m{number}: 1 of 4 replies were" in warning
        assert result.counted.startswith("1 of 20 replies were")
    assert evaluate(NAMED["few_invalid_votes"], store).passed


def test_a_warning_covers_its_own_days_and_those_that_it_has_not_seen(tmp_path, provider):
    root, clock, check = small_ledger(tmp_path, provider.url, 1, 2), Calendar(), NAMED["few_unreadable"]
    provider.respond = lambda request: "Perhaps."
    scored(root, clock)
    provider.respond = lambda request: "YES"
    clock.advance()
    store, first, second = scored(root, clock), date(2026, 3, 2), date(2026, 3, 3)
    results = [evaluate(check, store, days) for days in ([second], [second], [date(2026, 3, 9)], [first], [])]
    assert [(result.passed, result.days) for result in results] == [
        (False, [first, second]),
        (True, [second]),
        (True, [second]),
        (False, [first]),
        (False, [first, second]),
    ]


def test_invalid_votes_warn_and_a_rubrics_replies_are_not_unreadable(rubric):
    assert faults(rubric) == {}
    assert "model m1: 1 of 4 votes were invalid" in evaluate(NAMED["few_invalid_votes"], rubric).message
    assert evaluate(NAMED["few_unreadable"], rubric).passed


def test_a_withheld_reply_is_not_an_empty_one(built, tmp_path):
    root = shutil.copytree(built, tmp_path / "lab")
    store = store_of(load_lab(root))
    call = store.calls(*store.archive.runs.values())[0]
    assert litmus(root, "withhold", "daily", "--call", call.id, "--reason", "A complaint.").exit_code == 0
    store = scored(root)
    assert any(call.withheld for call in store.calls(*store.archive.runs.values()))
    assert evaluate(NAMED["few_empty"], store).counted.startswith("0 of 6 replies")


def test_data_docs_show_a_failure_as_text_load_nothing_and_stay_bounded(tmp_path, ledger, monkeypatch):
    rows = pd.DataFrame({"where": ["<i>here"], "sha256": "<script>found", "written_sha256": "<script>logged"})
    check = Check(
        "made_up", "", "scored_files", lambda store: [CheckedPart("one", [], None, lambda: rows)], "", "Mend it."
    )
    result, now = evaluate(check, ledger), Calendar()()
    monkeypatch.setattr(data_docs, "FAILURES_KEPT", 3)
    pages = [data_docs.write(tmp_path, result, now + timedelta(days=day)) for day in range(5)]
    rows["sha256"] = rows["written_sha256"]
    latest = data_docs.write(tmp_path, evaluate(check, ledger), now + timedelta(days=5))
    assert {path.name for path in data_docs.folder_of(tmp_path).glob("*.html")} == {*pages[2:], latest, "index.html"}
    with data_docs.serving(tmp_path), httpx.Client(base_url=data_docs.address_of(tmp_path), trust_env=False) as client:
        failure, mended, index = (client.get(name).text for name in (pages[-1], latest, "/"))
    assert "&lt;i&gt;here: its SHA-256 should be &lt;script&gt;logged" in failure
    assert "1 unexpected values found" in failure
    assert ("made_up: Failed" in failure, "made_up: Passed" in mended) == (True, True)
    assert all(f'href="{page}"' in index for page in (*pages[2:], latest))
    assert not re.search(r"<script|<i>|https?://", failure + mended + index)
