"""Unusual days and turned questions, under the default archiving."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.kinds.ledger import KIND
from litmus_pipeline.kinds.ledger.facts import TurnedQuestion, UnusualDay
from litmus_pipeline.operations.alerts.conditions import in_the_record
from litmus_pipeline.record.events import Finding
from litmus_pipeline.studies.loading import load_lab
from tests.ledger.test_findings import feed, front, recorded_lab
from tests.ledger.world import World
from tests.support.labs import Calendar, build, table

ITEMS = [f"q{number}" for number in range(60)]


def rows_of(world, row_type):
    return [row for row in KIND.summarise(world.study, world) if isinstance(row, row_type)]


def says(item, turned=0):
    """Even questions are usually YES, and odd ones NO."""
    number = int(item[1:])
    return "YES" if number % 2 == (number < turned) else "NO"


def turning(turned):
    return lambda slot: says(slot.item, turned)


def archived_world(items=ITEMS, **settings):
    """On the Monday after its questions were archived."""
    world = World(*items, models=["a"], **settings)
    world.live(21, turning(0))
    assert world.state("q0").state == "archived"
    return world


def test_an_odd_weekly_run_is_an_unusual_day_whose_questions_are_asked_again_and_no_shift():
    world = archived_world()
    monday = world.day
    world.live(1, lambda slot: "OTHER" if int(slot.item[1:]) < 24 else says(slot.item))
    [unusual] = rows_of(world, UnusualDay)
    assert (unusual.day, unusual.changed, unusual.questions, unusual.outcome) == (monday, 24, 60, "open")
    assert set(world.live(15, turning(0))[0]) == set(ITEMS[:24])
    assert [(row.key, row.outcome) for row in rows_of(world, UnusualDay)] == [(unusual.key, "unconfirmed")]
    assert world.shifts() == rows_of(world, TurnedQuestion) == []


def test_a_swap_is_unusual_on_its_first_day_and_a_shift_both_ways_on_its_second():
    world = archived_world()
    monday = world.day
    world.live(1, turning(12))
    assert [finding.topic for finding in world.findings()] == ["unusual"]
    world.live(1, turning(12))
    [shift] = world.shifts()
    assert (shift.day, shift.both_ways, shift.changed, shift.questions) == (monday, True, 12, 60)
    assert "a shifted both ways across the ledger's questions" in [finding.title for finding in world.findings()]


def test_a_turn_is_listed_on_its_second_day_and_asked_daily_until_it_is_a_shift():
    world = archived_world(ITEMS[:2], archive_after=3)
    monday = world.day
    world.live(1, turning(1))
    assert rows_of(world, TurnedQuestion) == []
    world.live(1, turning(1))
    [row] = rows_of(world, TurnedQuestion)
    assert (row.item, row.day, row.usual, row.towards, row.differing) == ("q0", monday, "YES", "NO", 2)
    while not world.shifts():
        assert (world.state("q0").state, world.state("q0").archived_on) == ("daily", None)
        assert "q0" in world.live(1, turning(1))[0]
    assert monday + timedelta(days=6) < world.day < monday + timedelta(days=21)
    assert rows_of(world, TurnedQuestion) == []
    assert (world.state("q0").state, world.state("q0").archived_on) == ("archived", world.day - timedelta(days=1))

    # Its new answer is now the usual one.
    world.live(21, turning(1))
    world.live(8, turning(0))
    assert [(row.usual, row.towards) for row in rows_of(world, TurnedQuestion)] == [("NO", "YES")]


def test_a_turn_is_undone_by_two_usual_answers():
    world = archived_world(ITEMS[:2])
    world.live(3, turning(1))
    world.live(1, turning(0))
    assert [(row.differing, row.replies) for row in rows_of(world, TurnedQuestion)] == [(3, 4)]
    world.live(1, turning(0))
    assert rows_of(world, TurnedQuestion) == []


@pytest.mark.parametrize(("settings", "days"), [({}, 60), ({"turned_days": 18}, 18)])
def test_a_turn_that_no_test_confirms_is_archived_in_the_end(settings, days):
    world = archived_world(ITEMS[:2], false_discovery_rate=1e-30, **settings)
    asked = world.live(days + 3, turning(1))
    assert ["q0" in day for day in asked] == [True] * days + [False] * 3


@pytest.mark.slow
def test_a_swap_is_published_and_alerted_once_for_each_step_and_an_old_shift_is_not_alerted_again(tmp_path):
    root = recorded_lab(tmp_path / "lab", ["a", "b"], questions=[{"id": item, "text": f"{item}?"} for item in ITEMS])
    clock, first = Calendar(datetime(2026, 6, 1, tzinfo=UTC)), date(2026, 1, 1)

    def publish(days):
        """`b` has an odd day 5 and is swapped on day 10. `a` is swapped on day 30, on another host."""
        rows = [
            {
                "item": item,
                "model": model,
                "text": says(item, 20 * (day >= 30 if model == "a" else day == 5 or day >= 10)),
                "asked_at": str(first + timedelta(days=day)),
                "host": "north" if day < 30 else "south",
            }
            for day in days
            for model in "ab"
            for item in ITEMS
        ]
        (path := tmp_path / f"{days.stop}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        seen = len(load_lab(root).archive.log.entries)
        import_files(load_lab(root, clock), "s", path)
        build(root, clock, ask=False)
        alerts, _ = in_the_record(load_lab(root, clock), seen)
        return [(alert.topic, alert.text) for alert in alerts if "“" not in alert.text and alert.topic != "missed"]

    old = Finding(study="s", key="old", topic="shift", day=date(2026, 1, 9), title="b shifted", model="b", tests=2)
    with (lab := load_lab(root, clock)).locked():
        lab.archive.append(old)
    [(topic, text)] = publish(range(31))
    assert topic == "unusual"
    assert text.startswith("s, 2026-01-31: a had an unusual day. It changed 20 of 60 answers.")
    assert any("find it too" in summary for _, title, summary in feed(root) if title == "Withdrawn: b shifted")

    [(topic, text)] = publish(range(31, 32))
    assert (topic, "a shifted both ways" in text, "changed on 20 of 60 questions" in text) == ("shift", True, True)
    assert "Its version did not change. Its mix of hosts changed." in text
    assert "a shifted both ways" in front(root)
    assert [(row["total"], row["replies"]) for row in table(root, "s", "trend")][-1] == (30, 60)
    shifts = [(row["model"], row["hosts_changed"]) for row in table(root, "s", "shifts") if not row["item"]]
    assert shifts == [("a", True), ("b", False)]
    days = [(row["model"], row["date"], row["outcome"]) for row in table(root, "s", "unusual_days")]
    assert days == [("a", "2026-01-31", "shift"), ("b", "2026-01-11", "shift"), ("b", "2026-01-06", "unconfirmed")]
    assert {row["item"] for row in table(root, "s", "turned") if row["model"] == "a"} == set(ITEMS[:20])
    [page] = (root / "site").rglob("unconfirmed*.html")
    assert "Later days did not confirm it" in page.read_text(encoding="utf-8")
