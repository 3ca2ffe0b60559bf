"""A weekly rubric under the real Dagster daemon, which lives through some weeks of the past."""

from datetime import UTC, datetime, time, timedelta

import dagster as dg
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.record.editions import period_of
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.studies.loading import load_lab
from tests.ops.test_ui import ended, started_ui
from tests.ops.world import Webhook, until
from tests.support.labs import Calendar, table
from tests.trends.world import Desk, weekly_rubric

pytestmark = pytest.mark.services

# Each Python process of the UI reads the time from a file.
SITECUSTOMIZE = """
import datetime, pathlib
from litmus_pipeline.common import clock
clock.utc_now = lambda: datetime.datetime.fromisoformat(pathlib.Path({path!r}).read_text())
"""


def test_a_collapse_under_the_daemon_raises_one_alert_of_a_shift(tmp_path, provider, monkeypatch):
    first = datetime.combine(period_of("week", utc_now().date()), time(12), UTC) - timedelta(weeks=6)
    mondays = [first + timedelta(weeks=number) for number in range(6)]
    provider.respond = desk = Desk()
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE.format(path=str(tmp_path / "now")))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")

    def move_to(moment):
        (tmp_path / "next").write_text(moment.isoformat())
        (tmp_path / "next").replace(tmp_path / "now")

    with Webhook() as webhook:
        root = weekly_rubric(tmp_path / "lab", provider, webhook)
        for monday in mondays[:2]:
            collect(load_lab(root, Calendar(monday)))
        move_to(mondays[2])
        with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance, started_ui(root):
            for week in (2, 4, 5):  # the machine is off in week 3
                desk.collapsed = week > 2
                move_to(mondays[week])
                day = str(mondays[week].date())
                assert ended(instance, litmus__schedule="every_day", dagster__partition=day).is_success
            weeks = {str(mondays[week].date()) for week in (0, 1, 2, 4, 5)}
            until(lambda: instance.get_materialized_partitions(dg.AssetKey(["editions", "s"])) == weeks)
            until(lambda: any("answers shifted" in text for text in webhook.texts), seconds=120)

    assert len(provider.requests) == 5 * 64
    assert {row["date"] for row in table(root, "s", "shifts")} == {str(mondays[4].date())}
    told = "\n".join(webhook.texts)
    assert told.count("The mean score of alpha fell from 5 to 0") == told.count("An unusual week for alpha") == 1
    assert told.count(f"s has no edition for the week of {mondays[3].date()}") == 1
