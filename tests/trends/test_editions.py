"""When an edition opens, what is asked in it, and where an import falls."""

import json
from datetime import UTC, date, datetime

import pytest

from litmus_pipeline.collecting.collector import RunOptions, collect, collecting
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.collecting.month import project_month, set_aside
from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.errors import BadInput
from litmus_pipeline.operations.run_days import missed_editions
from litmus_pipeline.record.editions import next_period, period_of
from litmus_pipeline.studies.loading import load_lab
from tests.ops.world import ledger
from tests.support.labs import Calendar, litmus
from tests.trends.world import Desk, weekly_rubric

EDITION = 64  # calls: 16 questions, two models, and a vote on each reply


@pytest.fixture
def desk(provider):
    provider.respond = Desk()
    return provider


def editions(root, clock):
    return [(str(run.day), run.edition) for run in load_lab(root, clock).archive.runs_of("s")]


def judges_asked(provider):
    return [request["model"] for request in provider.requests if request["model"] in ("fair", "harsh")]


@pytest.mark.parametrize(
    ("every", "first", "following"),
    [("day", "2027-01-03", "2027-01-04"), ("week", "2026-12-28", "2027-01-04"), ("month", "2027-01-01", "2027-02-01")],
)
def test_a_period_is_a_utc_day_an_iso_week_or_a_month(every, first, following):
    sunday = date(2027, 1, 3)
    assert (str(period_of(every, sunday)), str(next_period(every, sunday))) == (first, following)


def test_each_week_is_asked_once_and_a_missed_one_stays_a_gap(tmp_path, desk):
    root, clock = weekly_rubric(tmp_path, desk), Calendar()
    for days in (0, 6, 1, 15):
        clock.advance(days=days)
        collect(load_lab(root, clock))
    assert editions(root, clock) == [("2026-03-02", 1), ("2026-03-09", 2), ("2026-03-24", 3)]
    assert len(desk.requests) == 3 * EDITION
    assert missed_editions(load_lab(root, clock)) == [("s", "week", date(2026, 3, 16))]


def test_a_past_edition_is_never_finished(tmp_path, desk):
    root, clock = weekly_rubric(tmp_path, desk), Calendar()
    assert collect(load_lab(root, clock), max_usd=1e-9).unsent
    clock.advance(days=7)
    desk.requests.clear()
    collect(load_lab(root, clock))
    assert editions(root, clock) == [("2026-03-02", 1), ("2026-03-09", 2)]
    assert len(desk.requests) - len(judges_asked(desk)) == 32


@pytest.mark.parametrize("stopped", ["asking", "judging"])
def test_again_first_finishes_an_edition_that_was_cut_short(tmp_path, desk, stopped):
    root, clock = weekly_rubric(tmp_path, desk, every=None), Calendar()
    with collecting(load_lab(root, clock), RunOptions(max_usd=1e-9 if stopped == "asking" else None)) as collector:
        collector.ask("daily")
    collect(load_lab(root, clock), again=True)
    assert (len(editions(root, clock)), len(desk.requests)) == (1, EDITION)
    collect(load_lab(root, clock), again=True)
    assert (editions(root, clock)[-1][1], len(desk.requests)) == (2, 2 * EDITION)


def test_a_new_judge_sees_past_editions_only_if_the_lab_asks(tmp_path, desk):
    root, clock = weekly_rubric(tmp_path, desk), Calendar()
    collect(load_lab(root, clock))
    clock.advance(days=7)
    collect(load_lab(weekly_rubric(root, desk, judges=["harsh"]), clock))
    assert judges_asked(desk) == ["fair"] * 32 + ["harsh"] * 32
    collect(load_lab(weekly_rubric(root, desk, judges=["harsh"], rejudge_from=date(2026, 3, 2)), clock))
    collect(load_lab(weekly_rubric(root, desk, judges=["harsh"]), clock))
    assert judges_asked(desk) == ["fair"] * 32 + ["harsh"] * 64


def test_the_month_and_its_cap_count_the_editions_to_come(tmp_path, desk):
    root, clock = weekly_rubric(tmp_path, desk, settings={"max_usd_per_month": 100}), Calendar()
    collect(load_lab(root, clock))
    month = project_month(lab := load_lab(root, clock), [])
    assert month.due.usd == 0 < month.spent.usd  # March 2026 has five Mondays
    assert (month.later.usd, month.whole_month.usd) == pytest.approx((4 * month.spent.usd, 5 * month.spent.usd))
    assert month.later.usd <= set_aside(lab, [Planner(lab, lab.studies["s"])]).month_usd < 1.2 * month.later.usd


def test_check_says_what_shift_would_be_found(tmp_path, desk):
    root = weekly_rubric(tmp_path, desk)
    found = json.loads(litmus(root, "check", "--json").output)["shifts"]["s"]
    assert 0 < found["share"] <= 1
    assert f"change in {found['share']:.0%} of a model's answers" in " ".join(litmus(root, "check").output.split())


def rows_file(path, *rows):
    path.write_text("".join(json.dumps({"item": "q00", "model": "alpha"} | row) + "\n" for row in rows))
    return path


def test_an_import_falls_into_the_edition_of_its_date(tmp_path, desk):
    root, clock = weekly_rubric(tmp_path / "lab", desk), Calendar(datetime(2026, 3, 18, tzinfo=UTC))
    collect(load_lab(root, clock))
    days = ("2026-03-10", "2026-03-02")
    replies = rows_file(tmp_path / "r.jsonl", *({"asked_at": day, "text": day} for day in days))
    votes = rows_file(tmp_path / "v.jsonl", *({"asked_at": day, "judge": "j", "sound": "yes"} for day in days))
    assert import_files(load_lab(root, clock), "s", replies, votes).votes == 2
    assert import_files(load_lab(root, clock), "s", replies, votes).known == 4
    assert editions(root, clock) == [("2026-03-02", 1), ("2026-03-10", 2), ("2026-03-18", 3)]
    archive = load_lab(root, clock).archive
    assert [[slot.role for slot in archive.slots(run.id)] for run in archive.runs_of("s")[:2]] == [
        ["answer", "judge"]
    ] * 2

    collect(load_lab(root, clock))
    assert len(desk.requests) == EDITION
    with pytest.raises(BadInput, match="already in run s-2026-03-18"):
        import_files(load_lab(root, clock), "s", rows_file(replies, {"asked_at": "2026-03-16", "text": "Late."}))


@pytest.mark.parametrize(
    ("reply", "vote", "message"),
    [
        ({}, {}, r"r\.jsonl.*no date.*Give it an 'asked_at'"),
        ({"asked_at": "2026-03-02"}, {}, r"v\.jsonl.*no date.*Give it an 'asked_at'"),
        ({"asked_at": "2026-03-02"}, {"asked_at": "2026-02-02"}, "no reply in the week of 2026-02-02"),
    ],
)
def test_an_import_that_names_no_edition_is_refused(tmp_path, desk, reply, vote, message):
    lab = load_lab(weekly_rubric(tmp_path / "lab", desk), Calendar())
    replies = rows_file(tmp_path / "r.jsonl", {"text": "A reply."} | reply)
    with pytest.raises(BadInput, match=message):
        import_files(lab, "s", replies, rows_file(tmp_path / "v.jsonl", {"judge": "j", "sound": "yes"} | vote))
    assert not lab.archive.runs


def test_settings_that_cannot_hold_are_refused_with_the_fix(tmp_path, desk):
    circle = {name: {"route": "desk", "succeeds": other} for name, other in (("alpha", "beta"), ("beta", "alpha"))}
    for root, message in [
        (ledger(tmp_path / "a", desk, every="week"), "ledger studies are asked every day as it is. Remove `every`"),
        (weekly_rubric(tmp_path / "b", desk, every="year"), "week"),
        (weekly_rubric(tmp_path / "c", desk, settings={"models": circle}), "would succeed itself"),
        (weekly_rubric(tmp_path / "d", desk, every=None, rejudge_from=date(2026, 3, 2)), "without `every`"),
    ]:
        with pytest.raises(BadInput, match=message):
            load_lab(root)
