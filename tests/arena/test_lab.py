"""An arena played over loopback, and one made of recorded ballots."""

import json
import re
from collections import Counter

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.studies.loading import load_lab
from tests.arena.world import NAMES, ballot
from tests.support.labs import build, litmus, make_lab, table
from tests.support.provider import Provider, is_canary, too_long

pytestmark = pytest.mark.xdist_group("arena")

MODELS = [*NAMES, "foxtrot"]
STUDY = {
    "kind": "arena",
    "models": MODELS,
    "judges": NAMES,
    "creators": NAMES,
    "matches_per_day": 9,
    "languages": ["Basque"],
    "translator": "echo",
}


def respond(request):
    """Earlier names are stronger, and foxtrot never answers."""
    model, prompt = request["model"], request["messages"][-1]["content"]
    if "response_format" in request:
        first, second = (re.search(rf"{label} said:\n\S+\nlevel (\d)", prompt)[1] for label in ("First", "Second"))
        return ballot("first" if first < second else "second")
    if prompt.startswith("Translate"):
        return "itzulpena"
    if prompt.startswith("Write, in English"):
        return "Say <b>something</b>."
    if model == "foxtrot":
        return too_long(request)
    return f"level {MODELS.index(model)}"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with Provider(respond) as provider:
        settings = {
            "routes": {"desk": {"api": "openai", "base_url": provider.url}},
            "models": {name: {"route": "desk", "maker": f"{name}-maker", "tier": "flagship"} for name in MODELS},
        }
        folder = tmp_path_factory.mktemp("arena")
        collect(load_lab(make_lab(folder, settings, {"duel": STUDY}, {})))
        lab = make_lab(folder, settings, {"duel": STUDY | {"discussion_share": 1}}, {})
        collect(load_lab(lab), again=True)
        paid = list(provider.requests)
        yield build(lab), paid, provider.requests


def page(lab, *names):
    return (lab / "site" / links.study("duel", *names).lstrip("/")).read_text()


def test_a_second_run_asks_nothing_and_every_call_is_accounted_for(played):
    lab, paid, requests = played
    assert len(requests) == len(paid)
    asks = [request for request in paid if not is_canary(request)]
    assert len(asks) == len(table(lab, "duel", "texts")) + len(table(lab, "duel", "ballots"))


def test_the_stronger_side_wins_and_a_failed_contestant_voids_its_matches(played):
    matches = table(played[0], "duel", "matches")
    assert [match["type"] for match in matches] == ["task"] * 9 + ["discussion"] * 9
    for match in matches:
        sides = (match["a"], match["b"])
        assert (match["status"], match["winner"]) == (("void", None) if "foxtrot" in sides else ("won", min(sides)))


def test_the_board_adds_up_and_has_no_rating_without_a_result(played):
    matches, board = table(played[0], "duel", "matches"), table(played[0], "duel", "board")
    wins = Counter(match["winner"] for match in matches)
    for row in board[:-1]:
        assert (row["wins"], row["matches"]) == (wins[row["model"]], row["wins"] + row["losses"])
        assert row["ballots"] == 3 * row["matches"]
        assert row["rating_low"] < row["rating"] < row["rating_high"]
    assert [board[-1][key] for key in ("model", "matches", "rating", "ballot_share")] == ["foxtrot", 0, None, None]


def test_the_trend_holds_each_days_share_of_the_matches(played):
    for row in table(played[0], "duel", "board"):
        days = [each for each in table(played[0], "duel", "trend") if each["model"] == row["model"]]
        assert sum(each["replies"] for each in days) == row["matches"]
        assert sum(each["value"] * each["replies"] for each in days) == pytest.approx(row["wins"] + row["draws"] / 2)


def test_judges_see_no_name_and_no_translation(played):
    lab, paid, _ = played
    judged = [json.dumps(request["messages"]) for request in paid if "response_format" in request]
    assert len(judged) == sum(row["ballots"] for row in table(lab, "duel", "judges")) > 0
    assert not any(word in request for request in judged for word in [*MODELS, "itzulpena"])


def test_a_match_page_names_everyone_and_shows_the_words_as_text(played):
    lab = played[0]
    for match in table(lab, "duel", "matches"):
        html = page(lab, "matches", match["match"])
        assert all(name in html for name in [match["a"], match["b"], match["creator"], *match["judges"].split("|")])
        assert "Say &lt;b&gt;something&lt;/b&gt;." in html
        if match["status"] == "void":
            assert "no reply came from foxtrot" in html
        else:
            assert html.count("itzulpena") == (3 if match["type"] == "task" else 5)


def test_the_change_of_rules_is_published(played):
    changed = [row for row in table(played[0], "duel", "rules") if row["before"]]
    assert [(row["rule"], row["before"], row["after"]) for row in changed] == [("share of discussions", "0", "1")]


def test_recorded_ballots_give_the_published_figures(shared, tmp_path):
    source = shared / "data" / "prd-arena"
    shares = {"gpt-4": 0.7498, "claude": 0.6617, "vicuna": 0.3934, "gpt-3.5": 0.3755, "bard": 0.3195}
    settings = {"routes": {"paper": {"api": "recorded"}}, "models": {name: {"route": "paper"} for name in shares}}
    study = {"kind": "arena", "models": list(shares), "questions": str(source / "questions.csv")}
    lab = make_lab(tmp_path, settings, {"duel": study}, {})
    imported = litmus(lab, "import", "duel", str(source / "replies.jsonl"), "--votes", str(source / "votes.jsonl"))
    assert imported.exit_code == 0, imported.output
    build(lab)
    board = table(lab, "duel", "board")
    assert {row["model"]: row["ballot_share"] for row in board} == pytest.approx(shares, abs=5e-5)
    assert {row["matches"] for row in board} == {320}
    bard = next(row for row in table(lab, "duel", "judges") if row["judge"] == "bard")
    assert (bard["first"], bard["ballots"], bard["leans"]) == (1253, 1600, "first")
    assert "not held to the roster rules" in page(lab)
