"""`litmus ui`, started once: the real daemon, and the real web server in a browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import dagster as dg
import httpx
import pytest
import yaml
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import sync_playwright

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.resources.instance import dagster_home, open_instance
from litmus_pipeline.studies.loading import load_lab
from tests.ops.world import QUESTIONS, ledger, segment_of, until
from tests.support.labs import Calendar, litmus, table

pytestmark = pytest.mark.services

Status = dg.DagsterRunStatus
FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
# Both times are always past, so both schedules must fire as the UI starts.
PAST = {"schedule": {"daily": "00:00", "weekly": "00:00", "weekday": "monday"}}


@contextmanager
def started_ui(root):
    command = [sys.executable, "-c", "from litmus_pipeline.cli import main; main()", "ui", "--port", "0", "--lab", root]
    with (output := root.parent / "ui.log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        until(lambda: "Dagster is at" in output.read_text() or process.poll() is not None)
        assert process.poll() is None, output.read_text()
        yield re.search(r"Dagster is at (http://127\.0\.0\.1:\d+)", output.read_text())[1]
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()
        print(output.read_text())
    assert process.returncode == 0


@contextmanager
def opened(url):
    """A page that is closed as soon as its work is done, since Dagster's pages poll."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        context = browser.new_context(viewport={"width": 1400, "height": 900}, reduced_motion="reduce")
        context.set_default_timeout(180_000)
        context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", lambda route: route.abort())
        page = context.new_page()
        page.goto(url)
        yield page


def launch(page, partitions):
    dialog = page.get_by_role("dialog")
    field = dialog.get_by_role("textbox").first
    button = dialog.get_by_role("button", name=re.compile("^Launch"))

    def chosen():
        """A page that is still loading may drop the click, or what is typed."""
        with suppress(PlaywrightTimeout):
            if not dialog.count():
                page.get_by_role("button", name=re.compile("Materialize")).first.click(timeout=20_000)
            field.fill(partitions, timeout=20_000)
            field.press("Enter", timeout=20_000)
            field.blur(timeout=20_000)
            page.wait_for_timeout(1000)
            if field.input_value(timeout=20_000) == partitions:
                button.click(timeout=20_000)
                return True
        page.reload()
        return False

    until(chosen)
    dialog.wait_for(state="hidden")


def ended(instance, **tags):
    """The latest run with the tags, once it has ended."""
    wanted = dg.RunsFilter(tags={name.replace("__", "/"): value for name, value in tags.items()})
    return until(lambda: [run for run in instance.get_runs(wanted, limit=1) if run.is_finished])[0]


def processes_of(root):
    found = []
    for path in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [path.parent.name] if Path(os.readlink(path)).is_relative_to(root) else []  # noqa: PTH115
    return found


def read_the_figures(address, today):
    with opened(f"{address}/assets/parsed_answers?view=checks") as page:
        page.get_by_text("few_cut_off").first.click()
        page.get_by_text(re.compile(r"0 of \d+ replies were cut off")).first.wait_for()
        page.get_by_role("row", name=re.compile(f"^days_covered.*{today}")).wait_for()
        page.goto(f"{address}/assets/scored_replies?view=partitions&partition={today}")
        page.get_by_role("row", name=re.compile(r"^cost_usd.*0\.006")).wait_for()
        page.goto(f"{address}/assets/answers")
        page.get_by_role("row", name=re.compile(r"^study.*VARCHAR.*The study")).wait_for()
        page.goto(f"{address}/locations/litmus/schedules/every_day")
        page.get_by_text("Switching it on can spend").first.wait_for()


def damage_and_mend(root, address, instance, today):
    """Today's run fails for a past day's file, and the check's link opens its page. Executed alone, it then clears."""
    sound = (path := segment_of(root)).read_bytes()
    path.write_text("{}\n")
    fault, before = f"{path.name}: its SHA-256 should be", instance.get_runs(limit=1)[0].run_id
    with opened(f"{address}/locations/litmus/jobs/publish") as page:
        launch(page, str(today))
    until(lambda: instance.get_runs(limit=1)[0].run_id != before)
    failed = ended(instance)
    assert failed.status == Status.FAILURE
    with opened(f"{address}/assets/redacted_asks?view=checks") as page:
        page.get_by_text("originals_as_sealed").first.click()
        page.get_by_text(fault).first.wait_for()
        with page.expect_popup() as popup:
            page.get_by_role("link", name=re.compile("originals_as_sealed.html")).first.click()
        popup.value.get_by_role("heading", name="originals_as_sealed: Failed").wait_for()
        popup.value.get_by_text(fault).wait_for()
        path.write_bytes(sound)
        page.get_by_text("Execute", exact=True).click()
        until(lambda: instance.get_runs(limit=1)[0].run_id != failed.run_id or page.wait_for_timeout(100))
    assert ended(instance).is_success


def test_a_day_in_the_ui(tmp_path, provider, webhook):
    if (utc_now() + timedelta(minutes=30)).date() != (today := utc_now().date()):
        pytest.skip("the day could end before the test does")
    # Both questions were archived weeks ago, so the weekly run has them to ask.
    root, clock = ledger(tmp_path / "lab [2]", provider, webhook, PAST, archive_after=1), Calendar(utc_now())
    clock.advance(days=-29)
    collect(load_lab(root, clock))
    questions, history = root / "studies" / "daily" / "questions.csv", len(provider.requests)
    questions.write_text(QUESTIONS + "pie,Is pie a meal?\n")

    with open_instance(dagster_home(root)) as instance, started_ui(root) as address:
        # Dagster has read its settings, despite the brackets in the folder's name.
        settings = httpx.post(f"{address}/graphql", json={"query": "{ instance { info } }"}, trust_env=False)
        assert yaml.safe_load(settings.json()["data"]["instance"]["info"])["telemetry"] == {"enabled": False}
        assert "already running" in litmus(root, "ui").output

        # The daemon fires both schedules, and the replies of both get published.
        for name in ("every_day", "every_week"):
            assert ended(instance, litmus__schedule=name).is_success
        until(lambda: len(list((root / "site" / "raw" / "runs").glob(f"daily-{today}-*"))) == 2)
        until(lambda: all(run.is_finished for run in instance.get_runs()))
        runs = [(run["cadence"], run["replies"]) for run in table(root, "daily", "runs") if run["day"] == str(today)]
        assert sorted(runs) == [("daily", 2), ("weekly", 4)]

        # A backfill recomputes, and does not ask the question that is now due.
        questions.write_text(questions.read_text() + "jam,Is jam a meal?\n")
        shutil.rmtree(root / "data" / "cache" / "runs")
        with opened(f"{address}/locations/litmus/jobs/daily") as page:
            launch(page, f"[{today - timedelta(days=29)}...{today}]")
        [backfill] = until(instance.get_backfills)
        assert ended(instance, dagster__backfill=backfill.backfill_id).is_success
        assert len(instance.get_materialized_partitions(dg.AssetKey("scored_replies"))) == 30
        assert len(list((root / "data" / "cache" / "runs").glob("*/calls.parquet"))) == 3
        assert len(provider.requests) == history + 6
        assert until(lambda: len(instance.get_materialized_partitions(dg.AssetKey("days_asked"))) == 2)

        # Materializing today asks it, with no restart.
        with opened(f"{address}/assets/raw_asks") as page:
            launch(page, str(today))
        manual = ended(instance, dagster__partition=str(today), dagster__from_ui="true")
        assert manual.is_success
        assert len(provider.requests) == history + 8

        read_the_figures(address, today)
        damage_and_mend(root, address, instance, today)
        until(lambda: any("0001.jsonl: its SHA-256 should be" in text for text in webhook.texts))
        assert processes_of(root)

    assert processes_of(root) == []
    assert [text.splitlines()[0] for text in webhook.texts] == [
        "Kitchen lab: a day was missed",
        "Kitchen lab: a run or a check failed",
    ]
