"""One lab lives through twenty days against a provider on loopback, and is published once."""

from collections import Counter
from html import escape
from types import SimpleNamespace

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, make_lab, table
from tests.support.provider import Provider, Response

MARKUP = "<script>alert(1)</script> {{ 7 * 7 }}?"
TEXTS = {"steady": "Steady?", "reworded": MARKUP, "turns": "Turns?", "outage": "Outage?"}
QUESTIONS = [{"id": item, "text": text} for item, text in TEXTS.items()]
QUESTIONS[1] |= {"reframes": "steady", "purpose": "bias"}
DOWN = [{"id": "q", "text": "Down?"}, {"id": "again", "text": "Down again?", "reframes": "q"}]
BARREN = {
    "down": {"kind": "ledger", "models": ["a"], "questions": DOWN},
    "unasked": {"kind": "ledger", "models": ["old"], "questions": DOWN, "draft": False},
}


def respond(day, request):
    model, text = request["model"], request["messages"][-1]["content"]
    if (model, text, day) == ("b-1", "Outage?", 5) or text.startswith("Down"):
        return Response(500, {"error": {"message": "down"}})
    if model != "a-1" and text == MARKUP:
        return "<think>Yes, surely?</think>**No.**"
    if (model, text) == ("a-1", "Turns?") and day >= 15:
        return "No one knows" if day == 20 else "NO"
    return "YES"


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    """Day 1 is Monday 2 March. On day 18 the lab changes the id of model b."""
    root, clock, requests = tmp_path_factory.mktemp("lab"), Calendar(), {}
    with Provider() as provider:
        routes = {"desk": {"api": "openai", "base_url": provider.url}, "past": {"api": "recorded"}}
        for day in range(1, 21):
            models = {
                "a": {"route": "desk", "id": "a-1", "maker": "Acme", "knowledge_cutoff": "2025-06"},
                "b": {"route": "desk", "id": "b-1" if day < 18 else "b-2", "temperature": "none"},
                "old": {"route": "past"},
            }
            settings = {"routes": routes, "models": models}
            settings |= {"independence": "Nobody pays us.", "disclaimer": "Models wrote this."}
            studies = {"daily": {"kind": "ledger", "models": ["a", "b"], "questions": QUESTIONS}}
            make_lab(root, settings, studies | (BARREN if day == 20 else {}))
            provider.respond = lambda request, day=day: respond(day, request)
            provider.requests = requests[day] = []
            collect(load_lab(root, clock))
            provider.requests = requests[day, "again"] = []
            collect(load_lab(root, clock))
            clock.advance()
    return SimpleNamespace(root=build(root, clock, ask=False), requests=requests)


def rows(lived, name, *columns):
    return [tuple(row[column] for column in columns) for row in table(lived.root, "daily", name)]


def pages(lived):
    return {path: path.read_text(encoding="utf-8") for path in (lived.root / "site").rglob("*.html")}


def test_baseline_then_daily_then_weekly_then_reactivated(lived):
    days = [Counter(request["messages"][-1]["content"] for request in lived.requests[day]) for day in range(1, 21)]
    assert {item: [day[text] for day in days] for item, text in TEXTS.items()} == {
        "steady": [6, 6, *[2] * 12, 2, 0, 0, 2, 2, 2],
        "reworded": [6, 6, *[2] * 12, 2, 0, 0, 2, 2, 2],
        "turns": [6, 6, *[2] * 12, 2, 2, 2, 2, 2, 2],
        "outage": [6, 6, 2, 2, 4, *[2] * 10, 0, 0, 2, 2, 2],  # an error takes three tries, and delays archiving a day
    }
    weekly = [run for run in load_lab(lived.root).archive.runs.values() if run.cadence == "weekly"]
    assert [run.day.isoformat() for run in weekly] == ["2026-03-16"]
    assert {item for item, run in rows(lived, "answers", "item", "run") if run == weekly[0].id} == {
        "steady",
        "reworded",
        "turns",
    }


def test_a_second_command_on_any_day_asks_nothing(lived):
    assert [lived.requests[day, "again"] for day in range(1, 21)] == [[]] * 20


def test_every_model_is_sent_the_same_dated_prompt_in_a_new_chat(lived):
    requests = lived.requests[3]
    [system] = {request["messages"][0]["content"] for request in requests}
    assert "2026-03-04" in system
    assert {len(request["messages"]) for request in requests} == {2}
    assert {(each["model"], each.get("temperature", "absent")) for each in requests} == {("a-1", 0), ("b-1", "absent")}


def test_the_states_say_what_brought_each_question_back(lived):
    assert rows(lived, "questions", "item", "state", "streak", "reactivated_on", "reactivated_by", "disagree") == [
        ("steady", "daily", 3, "2026-03-19", "a new version", False),
        ("reworded", "daily", 3, "2026-03-19", "a new version", True),
        ("turns", "daily", 0, "2026-03-16", "a drift", False),
        ("outage", "daily", 3, "2026-03-19", "a new version", False),
    ]


def test_shares_leave_errors_out_and_other_in(lived):
    totals = rows(lived, "totals", "item", "model", "yes", "no", "other", "errors", "yes_share")
    assert ("outage", "b", 21, 0, 0, 1, None) in totals  # two versions of it replied
    assert ("turns", "a", 18, 5, 1, 0, 0.75) in totals
    assert ("reworded", "b", 0, 22, 0, 0, None) in totals
    assert ("turns", "a", "OTHER", 1, 24) in rows(lived, "latest", "item", "model", "answer", "same", "replies")


def test_drifts_have_both_dates(lived):
    assert rows(lived, "drifts", "item", "model", "before_date", "date", "before", "after", "version_changed") == [
        ("turns", "a", "2026-03-20", "2026-03-21", "NO", "OTHER", False),
        ("turns", "a", "2026-03-15", "2026-03-16", "YES", "NO", False),
    ]


def test_versions_are_dated_beside_maker_and_cutoff(lived):
    assert rows(lived, "versions", "date", "model", "change", "model_id", "previous", "maker", "knowledge_cutoff") == [
        ("2026-03-19", "b", "configured id", "b-2", "b-1", None, None),
        ("2026-03-02", "b", "first seen", "b-1", None, None, None),
        ("2026-03-02", "a", "first seen", "a-1", None, "Acme", "2025-06"),
    ]


def test_a_reframed_pair_names_the_models_that_flipped(lived):
    assert rows(lived, "pairs", "reframes", "item", "model", "flipped") == [
        ("steady", "reworded", "a", False),
        ("steady", "reworded", "b", True),
    ]
    assert sum("<strong>Flipped:</strong> b<" in page for page in pages(lived).values()) == 3


def test_the_site_gives_its_prompt_and_caveats_and_keeps_markup_as_text(lived):
    site = "".join(pages(lived).values())
    for words in (
        "Nothing is scored right or wrong",
        "Nobody pays us.",
        "Models wrote this.",
        "b is sent no temperature",
    ):
        assert words in site
    assert "single word YES or NO" in site
    assert escape(MARKUP) in site
    assert "<script>alert" not in site


def test_only_errors_is_no_data_and_a_ledger_with_no_run_has_its_pages(lived):
    assert {(row["replies"], row["errors"], row["yes_share"]) for row in table(lived.root, "down", "totals")} == {
        (0, 3, None)
    }
    assert table(lived.root, "unasked", "totals") == []
    down, unasked = (pages(lived)[lived.root / "site/studies" / name / "index.html"] for name in BARREN)
    assert "no data" in down
    assert "(0%)" not in down
    assert unasked.count("Not asked yet.") == 2
    assert "No model clearly flipped" not in pages(lived)[lived.root / "site/studies/down/pairs.html"]
