"""Runs as Dagster and cron start them, without the web server and the daemon."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import dagster as dg
import duckdb
import pytest

from litmus_pipeline.assets.schedules import OUTAGE_WAITS, schedule_sensors, schedules
from litmus_pipeline.assets.sensors import sensors
from litmus_pipeline.cli.running import run_lab
from litmus_pipeline.collecting.collector import RunOptions, collect, collecting
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.config.operations import Schedule
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.resources.liveness import alive, fail_dead_runs
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.ops.world import ledger, segment_of, until
from tests.support.labs import Calendar, litmus, make_lab, table
from tests.support.provider import Response

pytestmark = pytest.mark.slow

Status = dg.DagsterRunStatus
LITMUS = [sys.executable, "-c", "from litmus_pipeline.cli import main; main()"]


@pytest.fixture
def instance(tmp_path):
    with dg.DagsterInstance.from_config(str(dagster_home(tmp_path))) as opened:
        yield opened


def materialize(root, instance, names, day=None, tags=None, **settings):
    """As a run that the UI launched."""
    job = build_definitions(root).resolve_job_def("daily")
    return job.execute_in_process(
        run_config={"resources": {"lab": {"config": {"root": str(root), **settings}}}},
        instance=instance,
        partition_key=None if tags else str(day or utc_now().date()),
        tags=tags,
        asset_selection=[dg.AssetKey(name) for name in names],
        raise_on_error=False,
    )


def tick(root, instance, name):
    [sensor] = [sensor for sensor in sensors(root) if sensor.name == name]
    return sensor(dg.build_sensor_context(instance))


def requested(instance, name, clock=utc_now, **times):
    [sensor] = [sensor for sensor in schedule_sensors(Schedule(**times), clock) if sensor.name == name]
    return list(sensor(dg.build_sensor_context(instance)))


def scheduled(day=None):
    return {"litmus/schedule": "every_day", "dagster/partition": str(day or utc_now().date())}


def held(provider):
    """The provider answers only once the returned event is set."""
    release = threading.Event()
    provider.respond = lambda request: release.wait() and "YES"
    return release


def test_a_run_crosses_midnight_while_a_user_holds_the_warehouse_open(tmp_path, provider, instance):
    clock = Calendar(datetime(2026, 3, 2, 23, 59, 59, tzinfo=UTC))
    provider.respond = lambda request: clock.advance(seconds=1) or "YES"
    root, warehouse = ledger(tmp_path, provider), tmp_path / "data" / "warehouse.duckdb"
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", hold, warehouse], stdin=-1, stdout=-1) as user:
        user.stdout.readline()
        with pytest.raises(duckdb.IOException):
            duckdb.connect(warehouse)
        run_lab(load_lab(root, clock), RunOptions())
    assert [(row["day"], row["replies"]) for row in table(root, "daily", "runs")] == [("2026-03-02", 4)]
    assert all("2026-03-02" in request["messages"][0]["content"] for request in provider.requests)
    assert instance.get_materialized_partitions(dg.AssetKey("scored_replies")) == {"2026-03-02"}
    with duckdb.connect(warehouse, read_only=True) as connection:
        assert connection.sql("select count(*) from answers").fetchall() == [(4,)]
    assert collect(load_lab(root, clock)).replies == 4  # the new day is still due


def test_a_scheduled_run_waits_for_a_manual_one_and_repeats_none_of_its_calls(tmp_path, provider, instance):
    root, release = ledger(tmp_path, provider), held(provider)

    def let_both_go():
        try:
            until(lambda: list((root / "data" / "dagster" / "alive").glob("*.lock")))
            fail_dead_runs(open_settings(root), instance, patience=timedelta(0))
            return [run.status for run in instance.get_runs()]
        finally:
            release.set()

    with ThreadPoolExecutor() as pool:
        manual = pool.submit(collect, load_lab(root))
        until(lambda: provider.requests)
        waiting = pool.submit(let_both_go)
        assert materialize(root, instance, ["raw_asks"]).success
    assert (waiting.result(), manual.result().replies, len(provider.requests)) == ([Status.STARTED], 4, 4)


def test_the_next_command_fails_a_killed_run_and_tells_of_it_and_of_the_budget(tmp_path, provider, webhook, instance):
    root, release = ledger(tmp_path, provider, webhook), held(provider)
    with subprocess.Popen([*LITMUS, "run", "--lab", root]) as process:
        until(lambda: [run.status for run in instance.get_runs()] == [Status.STARTED] or process.poll() is not None)
        process.kill()
    release.set()
    [killed] = instance.get_runs()
    assert killed.status == Status.STARTED

    assert litmus(root, "run", "--max-usd", "0").exit_code == 1
    assert litmus(root, "alerts").exit_code == 0
    assert instance.get_run_by_id(killed.run_id).status == Status.FAILURE
    budget, death = webhook.texts
    assert "a budget was reached\n```\n4 unsent" in budget
    assert f"{killed.run_id[:8]} (collect): Its process died." in death


def test_the_watchdog_fails_a_run_that_never_came_up_only_after_a_wait(tmp_path, provider, instance):
    root, clock = ledger(tmp_path, provider), Calendar(utc_now())
    runs = [instance.add_run(dg.DagsterRun("daily", status=Status.STARTED)) for _ in range(2)]
    with alive(root, runs[1].run_id):
        tick(root, instance, "watchdog")
        assert instance.get_runs_count(dg.RunsFilter(statuses=[Status.FAILURE])) == 0
        clock.advance(hours=1)
        fail_dead_runs(open_settings(root, clock), instance)
    assert [instance.get_run_by_id(run.run_id).status for run in runs] == [Status.FAILURE, Status.STARTED]


def test_a_scheduled_run_is_started_again_once_if_it_died_today(tmp_path, provider, instance):
    def dies(day=None):
        run = instance.add_run(dg.DagsterRun("daily", status=Status.STARTED, tags=scheduled(day)))
        fail_dead_runs(open_settings(root), instance, patience=timedelta(0))
        return run

    root = ledger(tmp_path, provider)
    dies("2026-03-02")
    assert requested(instance, "finish_cut_short_runs") == []
    died = dies()
    [request] = requested(instance, "finish_cut_short_runs")
    assert (request.run_key, request.job_name, request.partition_key) == (died.run_id, "daily", str(utc_now().date()))
    dies()
    assert requested(instance, "finish_cut_short_runs") == []


def test_a_scheduled_run_that_was_refused_is_not_started_again(tmp_path, provider, instance):
    root = ledger(tmp_path, provider)
    assert not materialize(root, instance, ["raw_asks"], tags=scheduled(), studies=["no-such-study"]).success
    assert requested(instance, "finish_cut_short_runs") == []


def test_a_run_from_the_ui_refuses_a_negative_cap(tmp_path, provider, instance):
    assert not materialize(ledger(tmp_path, provider), instance, ["raw_asks"], max_usd=-1).success
    assert provider.requests == []


def test_a_scheduled_run_that_met_an_outage_is_tried_again_until_it_is_whole(tmp_path, provider, instance):
    route = {"api": "openai", "base_url": provider.url, "max_wait_s": 1}
    root, clock = ledger(tmp_path, provider, settings={"routes": {"desk": route}}), Calendar(utc_now())
    if (clock() + timedelta(minutes=20)).date() != clock().date():
        pytest.skip("the day ends before the first further try is due")
    provider.respond = lambda request: Response(429, {"error": {"message": "busy"}}, {"retry-after": 600})
    first = materialize(root, instance, ["raw_asks"], tags=scheduled())
    assert requested(instance, "retry_after_outages") == []
    clock.advance(minutes=19)
    [request] = requested(instance, "retry_after_outages", clock)
    assert request.run_key == first.run_id

    provider.respond = lambda request: "YES"
    second = materialize(root, instance, ["raw_asks"], tags=request.tags | {"dagster/partition": request.partition_key})
    assert second.asset_materializations_for_node("raw_asks")[0].metadata["replies"].value == 4
    assert requested(instance, "retry_after_outages", clock) == []


def test_the_tries_after_an_outage_are_bounded(instance, monkeypatch):
    @dg.job
    def daily():
        """Stands for a run that ended."""

    monkeypatch.setattr("litmus_pipeline.assets.schedules.OUTAGE_WAITS", [timedelta(0)] * len(OUTAGE_WAITS))
    tries = []
    for _ in range(len(OUTAGE_WAITS) + 1):
        daily.execute_in_process(instance=instance, tags=scheduled() | {"litmus/outage": "true"})
        tries.append(len(requested(instance, "retry_after_outages")))
    assert tries == [1, 1, 1, 1, 0]


def test_a_scheduled_run_asks_the_valid_study_and_alerts_of_the_invalid_one(tmp_path, provider, webhook, instance):
    root = ledger(tmp_path, provider, webhook)
    (root / "studies" / "typo").mkdir()
    (root / "studies" / "typo" / "study.yaml").write_text("kind: legder\n")
    assert materialize(root, instance, ["raw_asks"], tags=scheduled()).success
    tick(root, instance, "watchdog")
    [text] = webhook.texts
    assert (len(provider.requests), "failed" in text, "unknown kind 'legder'" in text) == (4, True, True)


def test_the_watchdog_tells_why_a_run_failed(tmp_path, provider, webhook, instance):
    root = ledger(tmp_path, provider, webhook)
    collect(load_lab(root))
    segment_of(root).write_text("{}\n")
    assert not materialize(root, instance, ["redacted_asks"]).success
    (root / "studies" / "daily" / "questions.csv").unlink()
    assert not materialize(root, instance, ["raw_asks"]).success
    for _ in range(2):
        tick(root, instance, "watchdog")
    [text] = webhook.texts
    assert "0001.jsonl: its SHA-256 should be" in text
    assert "questions.csv" in text


def test_a_past_day_is_judged_and_executed_only_with_catch_up(tmp_path, provider, instance):
    task = {"task_id": "one", "prompt": "def one():\n", "entry_point": "one", "canonical_solution": "    return 1\n"}
    task["test"] = "def check(candidate):\n    assert candidate() == 1\n"
    rubric = {
        "kind": "rubric",
        "questions": [{"id": "soup", "text": "Is soup a meal?"}],
        "judges": ["alpha"],
        "min_votes": 1,
        "judge_prompt": {"version": "1", "text": "Is the reply polite?"},
        "fields": {"tone": {"one_of": ["polite", "rude"]}},
        "checks": [{"field": "tone", "points": {"polite": 1, "rude": 0}}],
    }
    studies = {"manners": rubric, "sums": {"kind": "code", "tasks": "tasks.jsonl"}}
    root = make_lab(
        tmp_path,
        {
            "routes": {"desk": {"api": "openai", "base_url": provider.url}},
            "models": {"alpha": {"route": "desk", "maker": "a"}},
        },
        {name: study | {"models": ["alpha"], "repeats": 1} for name, study in studies.items()},
        {"studies/sums/tasks.jsonl": json.dumps(task)},
    )
    provider.respond, clock = lambda request: "```python\ndef one():\n    return 1\n```", Calendar()
    with collecting(load_lab(root, clock), RunOptions()) as collector:
        collector.ask("daily")

    def roles_after(day, **settings):
        assert materialize(root, instance, ["raw_votes", "executions"], day, **settings).success
        archive = open_settings(root).archive
        return sorted(slot.role for run in archive.runs for slot in archive.slots(run) if slot.role != "answer")

    assert roles_after(clock().date()) == roles_after(utc_now().date()) == []
    assert len(provider.requests) == 2
    assert roles_after(clock().date(), catch_up=True) == ["execution", "judge"]
    assert len(provider.requests) == 3


def test_a_backfill_shows_each_days_own_figures_and_leaves_a_missed_day_a_gap(tmp_path, provider, instance):
    root, clock = ledger(tmp_path, provider), Calendar()
    collect(load_lab(root, clock))
    clock.advance(days=2)
    collect(load_lab(root, clock))
    days = {"dagster/asset_partition_range_start": "2026-03-02", "dagster/asset_partition_range_end": "2026-03-04"}
    result = materialize(root, instance, ["raw_asks", "redacted_asks", "parsed_answers"], tags=days)
    shown = {each.partition: each.metadata for each in result.asset_materializations_for_node("parsed_answers")}
    assert [(shown[day]["replies"].value, shown[day]["cost_usd"].value) for day in sorted(shown)] == [
        (4, 0.004),
        (0, 0),
        (4, 0.004),
    ]
    assert len(provider.requests) == 8
    marks = tick(root, instance, "mark_days_asked").asset_events
    assert [mark.partition for mark in marks] == ["2026-03-02", "2026-03-04"]


def test_a_run_brings_up_to_date_the_days_that_dagster_has_not_seen_once(tmp_path, provider, instance):
    collect(load_lab(root := ledger(tmp_path, provider), Calendar()))
    assets = ["redacted_asks", "parsed_answers", "judge_votes", "scored_replies", "facts"]
    results = [materialize(root, instance, assets) for _ in range(2)]
    assert [len(result.get_asset_materialization_events()) for result in results] == [5 + 7, 5]
    assert instance.get_materialized_partitions(dg.AssetKey("scored_replies")) == {"2026-03-02", str(utc_now().date())}
    assert results[1].asset_materializations_for_node("facts")[0].metadata["dagster/row_count"].value == 4


def test_weekly_replies_that_the_site_lacks_are_published(tmp_path, provider, instance):
    root, clock = ledger(tmp_path, provider, archive_after=1), Calendar()
    for _ in range(3):
        collect(load_lab(root, clock))
        assert isinstance(tick(root, instance, "publish_weekly_replies"), dg.SkipReason)
        clock.advance()
    clock.advance(weeks=1)
    collect(load_lab(root, clock))
    assert tick(root, instance, "publish_weekly_replies").run_key.startswith("runs/daily-2026-03-12-1/")


def test_schedules_keep_the_labs_times_and_never_ask_for_the_past():
    daily, weekly = schedules(Schedule(daily="6:30", weekly="23:05", weekday="sunday"))
    assert (daily.cron_schedule, weekly.cron_schedule) == ("30 6 * * *", "5 23 * * 0")
    for schedule in (daily, weekly):
        late = dg.build_schedule_context(scheduled_execution_time=utc_now() - timedelta(days=7))
        assert isinstance(schedule(late), dg.SkipReason)


def test_a_run_whose_time_passed_before_dagster_started_is_requested_until_there_is_one(instance):
    def jobs(**times):
        return [request.job_name for request in requested(instance, "start_missed_runs", Calendar(), **times)]

    assert jobs(daily="06:30", weekly="05:00", weekday="tuesday") == []  # it is Monday, 06:00
    assert jobs(daily="05:30", weekly="05:00") == ["daily", "weekly"]
    instance.add_run(dg.DagsterRun("daily", tags=scheduled("2026-03-02")))
    assert jobs(daily="05:30", weekly="05:00") == ["weekly"]


def test_a_schedule_that_a_user_stopped_stays_stopped(instance, monkeypatch):
    stopped = SimpleNamespace(instigator_name="every_day", is_running=False)
    monkeypatch.setattr(instance, "all_instigator_state", lambda: [stopped])
    assert requested(instance, "start_missed_runs", Calendar(), daily="05:30") == []
