"""A pilot fixes no wording, fills no slot and publishes no text. Its spending counts."""

import json

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.drafts import release
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.pilot.world import RUBRIC, pilot, playing, prompt, questions, sent, write_lab
from tests.support.labs import build, litmus, published_text, table

LEDGER = {"kind": "ledger", "models": ["alpha"], "questions": questions(2), "baseline": {"days": 0}}
TRIED = RUBRIC | {
    "questions": questions(4, "Is zqfirst {} lucky?"),
    "judge_prompt": {"version": "1", "text": "zqjudge"},
}


@pytest.fixture
def lab(tmp_path, provider):
    provider.respond = playing(lambda request: "zqreply" if "zqfirst" in prompt(request) else "YES")
    return lambda trial, **settings: write_lab(tmp_path, provider, {"daily": LEDGER, "trial": trial}, **settings)


@pytest.mark.slow
def test_the_site_shows_nothing_of_pilots_but_their_number_of_asks(lab, provider):
    first = pilot(root := lab(TRIED), "--sample", 2)
    sent(provider)
    build(root)  # the lab's daily run comes between
    assert [len(each) for each in sent(provider)] == [2, 0]
    assert not (root / "site/studies/trial").exists()

    second = pilot(lab(RUBRIC | {"questions": questions(4)}), "--sample", 2)
    sent(provider)
    collect(release(load_lab(root), ["trial"]))
    assert len(sent(provider)[0]) == 4 * 2 * 3
    assert list(verify_site(build(root) / "site"))
    assert len(table(root, "trial", "answers")) == 4 * 2 * 3
    assert f"{first['new'] + second['new']} pilot asks" in (root / "site/studies/trial/index.html").read_text()
    assert [word for word in ("zqfirst", "zqjudge", "zqreply") if word in published_text(root)] == []
    assert b"zq" not in (root / "data/raw/log.jsonl").read_bytes()


@pytest.mark.parametrize("cap", ["max_usd_per_day", "max_usd_per_month"])
def test_a_pilots_spending_counts_under_the_caps(lab, provider, cap):
    spent = pilot(root := lab(TRIED), "--sample", 2)["spent_usd"]
    sent(provider)
    report = collect(load_lab(lab(TRIED, **{cap: spent})))
    assert (report.replies, report.budget_reached, provider.requests) == (0, True, [])
    assert pilot(root, "--sample", 3, exit_code=1)["new"] == 0


def test_a_daily_study_can_be_piloted_and_loses_no_day_by_it(lab, provider):
    collect(load_lab(root := lab(TRIED)), ["daily"])
    write_lab(root, provider, {"daily": LEDGER | {"questions": questions(3)}})
    assert "is no draft" in pilot(root, study="daily")["said"]
    sent(provider)
    assert collect(load_lab(root), ["daily"]).replies == 1


@pytest.mark.slow
@pytest.mark.parametrize("has_daily_runs", [False, True])
def test_run_releases_a_draft_unless_it_may_be_a_timers(lab, provider, has_daily_runs):
    root = lab(RUBRIC | {"questions": questions(1)})
    if has_daily_runs:
        collect(load_lab(root), ["daily"])
    pilot(root)
    assert json.loads(litmus(root, "check", "--json").stdout)["drafts"] == ["trial"] * has_daily_runs
    assert ("trial is a draft" in litmus(root, "run").output) == has_daily_runs
    assert (root / "site/studies/trial").exists() != has_daily_runs
    assert litmus(root, "run", "trial").exit_code == 0
    assert len(table(root, "trial", "answers")) == 2 * 3
