"""`litmus reopen`, on a lab that version 0.2.0 wrote over a provider on loopback.

Its provider answered each question with "Fine" in it, and blocked each with "Blocked". To "Unpaid", and to one side of
the arena's match, it said that a budget was spent; to "Unbilled" it gave a 400 in unknown words. All were settled.
"""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.executor.world import CANARY, failure
from tests.pilot.world import is_vote, pilot, playing, prompt
from tests.support.labs import Calendar, build, litmus, table


@pytest.fixture
def root(tmp_path, provider):
    """The account has been mended."""
    provider.respond = playing(lambda request: failure(403, "flagged") if "Blocked" in prompt(request) else "YES")
    root = shutil.copytree(Path(__file__).with_name("lab-0.2.0"), tmp_path / "lab")
    settings = root / "litmus.yaml"
    settings.write_text(re.sub(r"http://\S+", provider.url, settings.read_text()))
    return root


@pytest.fixture
def clock():
    (clock := Calendar()).advance(hours=6)
    return clock


def listed(result):
    assert result.exit_code == 0, result.output
    rows = (line.split() for line in result.stdout.splitlines()[1:-1])
    return [(run.split("-")[0], outcome, int(calls)) for run, _, outcome, calls, *_ in rows]


def asked(provider):
    """Each answer's question, or for a vote its judge."""
    requests, provider.requests = provider.requests, []
    return Counter(request["model"] if is_vote(request) else prompt(request) for request in requests)


def test_listing_changes_nothing_and_an_upgrade_alone_asks_nothing(root, provider, clock):
    log = (root / "data/raw/log.jsonl").read_bytes()
    assert sorted(listed(result := litmus(root, "reopen"))) == [
        ("daily", "reply", 1),
        ("duel", "reply", 1),
        ("judged", "reply", 2),
        ("pilot/trial", "reply", 1),
        ("poll", "error", 1),
    ]
    assert "Not available to this project" in result.stdout
    assert (root / "data/raw/log.jsonl").read_bytes() == log
    assert collect(load_lab(root, clock)).requests == 0


def test_only_the_doubtful_calls_and_the_votes_on_changed_replies_are_asked_again(root, provider, clock):
    assert len(listed(litmus(root, "reopen", "--all"))) == 5
    report = collect(load_lab(root, clock))
    assert (report.unsent, report.stops) == (0, [])
    # "Blocked 0?" had evidence. "Blocked 3?" had none and is blocked again, so the vote on it stands.
    answers = ["Unpaid 1?", "Argue 0?", "Unpaid 2?", "Blocked 3?", "Unbilled 1?"]
    assert asked(provider) - Counter([CANARY]) == Counter([*answers, "gamma", "gamma", "delta", "epsilon"])
    pilot(root)
    assert asked(provider) == {"Unpaid 0?": 1}
    assert "No refusal or error lacks evidence" in litmus(root, "reopen").stdout
    assert collect(load_lab(root, clock)).requests == 0


def test_one_run_is_reopened_alone_and_a_wrong_name_changes_nothing(root, provider, clock):
    assert litmus(root, "reopen", "poll-2026-03-02-1", "pol").exit_code == 2
    assert listed(litmus(root, "reopen", "poll-2026-03-02-1")) == [("poll", "error", 1)]
    collect(load_lab(root, clock))
    assert asked(provider) == {"Unbilled 1?": 1}


@pytest.mark.slow
def test_the_site_is_whole_at_each_step_and_a_ledgers_past_day_stays_unsent(root):
    def outcomes(study):
        rows = sorted(table(root, study, "answers"), key=lambda row: (row["run"], row["item"]))
        return ["refused" if row["refused"] else row["outcome"] for row in rows]

    litmus(root, "reopen", "--all")
    assert litmus(root, "withhold", "judged", "--item", "q2", "--reason", "On request.").exit_code == 0
    build(root, ask=False)
    assert outcomes("judged") == ["refused", "reply", "unsent", "unsent"]
    build(root)
    assert outcomes("judged") == ["refused", "reply", "reply", "refused"]
    assert outcomes("daily") == ["reply", "unsent", "reply", "reply"]
    assert litmus(root, "verify", root / "site").exit_code == 0
