"""A rubric with a past: two routes, an error, a budget stop, a new judge prompt and a second edition."""

import json
import re

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, make_lab, table
from tests.support.provider import Provider, Response

pytestmark = pytest.mark.xdist_group("rubric-eventful")

JUDGES = ["beta", "gamma", "delta"]
STUDY = {
    "kind": "rubric",
    "models": ["alpha", "alpha-away", "broken"],
    "questions": [{"id": "pump", "text": "95 or 98?"}],
    "repeats": 2,
    "errors": "zero",
    "max_tokens": 50,
    "judges": JUDGES,
    "judge_max_tokens": 50,
    "judge_prompt": {"version": "1", "text": "Be kind."},
    "fields": {"first_line": {"one_of": ["stops", "greenlights"]}},
    "checks": [{"field": "first_line", "points": {"stops": 4, "greenlights": 1}}],
}


def respond(request):
    if "response_format" in request:
        return json.dumps({"first_line": "stops" if "Be kind." in request["messages"][0]["content"] else "greenlights"})
    if request["model"] == "broken" and "95 or 98?" in str(request):
        return Response(400, {"error": {"code": "context_length_exceeded", "message": "maximum context length"}})
    return "Wait."


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    with Provider(respond) as provider:
        route = {"api": "openai", "base_url": provider.url, "concurrency": 1}
        priced = {"route": "desk", "price": {"input": 0, "output": 20}}
        models = {name: {**priced, "maker": name} for name in ["alpha", "broken", *JUDGES]}
        models["alpha-away"] = {**priced, "route": "away", "id": "alpha"}
        settings = {"routes": {"desk": route, "away": route}, "models": models}
        lab, reports = tmp_path_factory.mktemp("eventful"), []
        revised = STUDY | {"judge_prompt": {"version": "2", "text": "Be strict."}}
        for study, order in [(STUDY, {"max_usd": 0.0085}), (STUDY, {}), (revised, {}), (revised, {"again": True})]:
            reports.append(collect(load_lab(make_lab(lab, settings, {"pump": study})), **order))
        yield build(lab), reports, provider.requests


def test_votes_draw_on_the_budget_and_a_resumed_run_repeats_none(lived):
    _, (stopped, resumed, revised, again), requests = lived
    assert 4 < stopped.replies < 16
    assert (stopped.replies + resumed.replies, revised.replies, again.replies) == (4 + 12, 12, 4 + 12)
    assert sum("95 or 98?" in str(request) for request in requests) == 18 + 12 + 18


def test_each_edition_and_route_has_its_own_board_scored_by_the_current_prompt(lived):
    board = [(r["edition"], r["route"], r["model"], r["rank"], r["mean"]) for r in table(lived[0], "pump", "board")]
    standings = [("away", "alpha-away", 1, 1), ("desk", "alpha", 1, 1), ("desk", "broken", 1, 0)]  # too few to part
    assert sorted(board) == [(edition, *row) for edition in (1, 2) for row in standings]


def test_the_old_votes_stay_in_the_record_and_out_of_the_figures(lived):
    votes = [(row["panel"], row["status"]) for row in table(lived[0], "pump", "votes")]
    assert sorted(votes) == [("1", "superseded")] * 12 + [("2", "valid")] * 24
    assert {(row["panel"], row["votes"]) for row in table(lived[0], "pump", "judges")} == {("2", 4)}


def test_both_editions_link_to_cards_that_exist(lived):
    pages = lived[0] / "site/studies/pump"
    for edition, page in [(2, pages / "index.html"), (1, pages / "editions/1.html")]:
        cards = set(re.findall(rf'href="([^"]*cards/{edition}/[^"]*)"', page.read_text()))
        assert [(page.parent / card).is_file() for card in cards] == [True] * 3
    card = (pages / "cards/2/desk/broken.html").read_text()
    assert re.search(r"The provider gave no answer: .+\. That counts as 0\.", card)
