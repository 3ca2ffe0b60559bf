"""`litmus run` through Dagster, dbt and Great Expectations."""

import importlib.util
import json
import sys

import dagster as dg
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, small_ledger, table
from tests.support.provider import Provider

pytestmark = [pytest.mark.xdist_group("pipeline"), pytest.mark.slow]


def dagster_runs(root):
    with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance:
        return [(run.job_name, run.status.value) for run in reversed(instance.get_runs())]


def test_five_models_and_400_questions_make_2000_requests_and_then_none(shared, tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("standin", shared / "tools" / "standin.py")
    standin = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "standin", standin)
    spec.loader.exec_module(standin)
    asked = []
    server = standin.serve(lambda request: asked.append(request) or standin.yes_or_no(request))
    root = small_ledger(tmp_path, server.url, 5, 400)

    first = litmus(root, "run")
    assert (first.exit_code, len(asked)) == (0, 2000), first.output
    assert "2,000 of 2,000 asks, 0 errors, $2.0000 spent" in first.output
    assert sum(row["yes"] for row in table(root, "daily", "totals")) == sum(
        standin.yes_or_no(r) == "YES" for r in asked
    )

    second = litmus(root, "run")
    assert (second.exit_code, len(asked)) == (0, 2000)
    assert "Nothing was due" in second.output


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A run that its cap stopped."""
    with Provider() as provider:
        root = small_ledger(tmp_path_factory.mktemp("capped"), provider.url, 2, 10)
        yield root, provider, litmus(root, "run", "--max-usd", "0.0085")


def test_a_run_that_reaches_its_cap_publishes_what_it_has_and_exits_1(capped):
    root, provider, result = capped
    assert result.exit_code == 1
    assert "Incomplete: 12 unsent" in result.output
    assert len(provider.requests) == 8
    assert [(row["replies"], row["unsent"]) for row in table(root, "daily", "runs")] == [(8, 12)]


def test_status_and_check_agree_with_the_run(capped):
    root = capped[0]
    status = json.loads(litmus(root, "status", "--json").stdout)
    (run,) = status["runs"]
    assert (run["state"], run["planned"], run["replies"], run["unsent"]) == ("incomplete", 20, 8, 12)
    assert status["spent_usd"] == status["spent_today_usd"] == 0.008
    (due,) = json.loads(litmus(root, "check", "--json").stdout)["studies"]
    assert (due["asks"], due["estimated_usd"], due["unpriced"]) == (12, 0.012, 0)


def test_the_run_is_in_the_labs_dagster_instance_with_its_counts_and_checks(capped):
    root = capped[0]
    assert dagster_runs(root) == [("collect", "SUCCESS"), ("publish", "SUCCESS")]
    with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance:
        shown = instance.get_latest_materialization_event(dg.AssetKey("raw_asks")).asset_materialization.metadata
        events = instance.all_logs(instance.get_runs()[0].run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        assert instance.all_logs("", of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION) == []  # none outside the run
        assert instance.telemetry_enabled is False
    assert (shown["replies"].value, shown["unsent"].value, shown["cost_usd"].value) == (8, 12, 0.008)
    evaluated = [event.dagster_event.event_specific_data.check_name for event in events]
    assert len(evaluated) == len(checks := set(evaluated))
    assert {"originals_as_sealed", "raw_equals_redacted", "outcomes_add_up", "totals_equal_a_recount"} < checks
    assert any(name.startswith("grain_ledger_totals") for name in checks)
    assert not any("arena" in name for name in checks)


@pytest.mark.slow
def test_an_invalid_study_is_named_and_stops_no_other_and_warnings_are_shown(tmp_path, provider):
    provider.respond = lambda request: "Perhaps." if "Is 0 " in str(request) else "YES"
    root = small_ledger(tmp_path, provider.url, 1, 2)
    (root / "studies" / "typo").mkdir()
    (root / "studies" / "typo" / "study.yaml").write_text("kind: legder\n")
    named = litmus(root, "run", "typo")
    assert (named.exit_code, named.output.count("unknown kind"), provider.requests) == (2, 1, [])
    for command in ("run", "publish"):
        result = litmus(root, command)
        assert (result.exit_code, "Published" in result.output) == (2, True), result.output
        assert "study.yaml:1: unknown kind 'legder'" in result.output
        assert "model m0: 1 of 2 replies were unreadable" in result.output
    assert len(table(root, "daily", "answers")) == len(provider.requests) == 2


def test_archived_questions_are_asked_by_the_weekly_job(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 2, archive_after=2)
    calendar = Calendar(utc_now())
    calendar.advance(days=-12)
    for _ in range(4):
        collect(load_lab(root, calendar))
        calendar.advance()
    before = len(provider.requests)

    assert litmus(root, "run").exit_code == 0
    assert len(provider.requests) == before + 2
    assert dagster_runs(root) == [(job, "SUCCESS") for job in ("collect", "weekly", "collect", "publish")]
    assert table(root, "daily", "runs")[-1]["cadence"] == "weekly"
    assert {row["state"] for row in table(root, "daily", "questions")} == {"archived"}


def test_a_dropped_run_stays_listed_and_counts_nowhere(tmp_path, provider):
    root = build(small_ledger(tmp_path, provider.url, 1, 2))
    (run,) = table(root, "daily", "runs")
    assert litmus(root, "drop", "no-such-run", "--reason", "x").exit_code == 2
    assert litmus(root, "drop", run["run"], "--reason", " ").exit_code == 2
    assert litmus(root, "drop", run["run"], "--reason", "The wrong key.").exit_code == 0
    build(root)
    assert [row["dropped_reason"] for row in table(root, "daily", "runs")] == ["The wrong key."]
    assert table(root, "daily", "answers") == []
    assert list((root / "site" / "raw" / "runs" / run["run"]).glob("*.jsonl.gz"))
    assert len(provider.requests) == 2


def test_a_download_is_carried_over_only_while_its_rows_and_its_files_are_unchanged(tmp_path, provider):
    calendar = Calendar()
    root = build(small_ledger(tmp_path, provider.url, 1, 2), calendar)
    data = root / "site" / "data" / "daily"
    kept, versions = (data / "shifts.csv").stat().st_mtime_ns, (data / "versions.csv").read_bytes()
    (data / "versions.csv").write_text("edited")
    calendar.advance()
    build(root, calendar)
    assert (data / "shifts.csv").stat().st_mtime_ns == kept
    assert (data / "versions.csv").read_bytes() == versions
    assert len(table(root, "daily", "answers")) == 4
