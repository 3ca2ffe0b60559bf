import json
from datetime import UTC, date, datetime

import pytest

from litmus_pipeline.kinds.pagekit.amendments import MOST_DIFF_LINES, config_history
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Announced, Run

TODAY = date(2026, 3, 3)
STUDY = {"kind": "counts", "models": ["a"], "questions": [{"id": "q", "text": "Which?"}]}


@pytest.fixture
def archive(tmp_path):
    return Archive.of_lab(tmp_path, lambda: datetime(2026, 3, 3, tzinfo=UTC))


def configure(archive, **settings):
    archive.append(event := archive.store_config("s", json.dumps(STUDY | settings).encode()))
    return event.sha256


def ask(archive, config, day=TODAY):
    archive.append(Run(id="r", study="s", day=day, config=config, seed=1))


@pytest.mark.parametrize(
    ("plan", "announce", "first_day", "expected"),
    [
        ({"text": "Count."}, True, TODAY, True),
        ({"text": "Count."}, False, TODAY, False),
        (None, True, TODAY, False),
        ({"text": "Count."}, True, date(2026, 1, 1), False),
    ],
    ids=["announced", "never announced", "no plan", "imported replies are older"],
)
def test_whether_the_plan_came_before_the_first_ask(archive, plan, announce, first_day, expected):
    config = configure(archive, plan=plan)
    if announce:
        archive.append(Announced(study="s", sha256=config))
    ask(archive, config, first_day)
    assert bool(config_history(archive, "s").announced) is expected


def test_an_amendment_shows_only_what_changed(archive):
    ask(archive, configure(archive, plan={"text": "One.\nTwo."}, repeats=5, models=["a"]))
    configure(archive, plan={"text": "One.\nThree."}, repeats=5, models=["a", "b"])
    history = config_history(archive, "s")
    ((before, after),) = history.amendments
    assert (before.after_first_ask, after.after_first_ask) == (False, True)
    assert history.change(before, after).lines == ['+models: "b"', "-plan.text: Two.", "+plan.text: Three."]


def test_a_long_diff_is_cut_and_says_so(archive):
    configure(archive)
    configure(archive, models=["a", *map(str, range(MOST_DIFF_LINES + 7))])
    history = config_history(archive, "s")
    change = history.change(*history.versions)
    assert (len(change.lines), change.more) == (MOST_DIFF_LINES, 7)
