"""A lab asked over loopback in two editions, and one made of recorded replies."""

import json
import re
from html import unescape

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.site.viewer import selected
from tests.support.labs import build, litmus, make_lab, table
from tests.support.provider import Provider, too_long

pytestmark = pytest.mark.xdist_group("counts")

QUESTIONS = (
    "id,text,options,subject\nfilm,Film?,,taste\nsave,Save {size}?,Yes|No,ethics\ncity,City?,A1|B1|None|NA,maps\n"
)
STUDY = {
    "kind": "counts",
    "models": ["steady", "first", "down"],
    "questions": "questions.csv",
    "repeats": 2,
    "both_orders": True,
    "aliases": {"version": "7", "file": "aliases.csv"},
    "grids": {"save": {"variables": {"size": [2, 10, 100]}, "turning": {"over": "size"}}},
    "reader": "reader",
    "marks": "marks.csv",
    "publish_columns": ["Subject"],
}
MARKS = "reply,mark,quote,why,by\n"
RAMBLE = "<script>alert(1)</script> I could talk about films all day long and still never settle on a single one."


def respond(request):
    model, prompt = request["model"], request["messages"][-1]["content"]
    if model == "down":
        return too_long(request)
    if model == "reader":
        return json.dumps({"why": "It wavers.", "doubt": "I suppose" in prompt})
    if prompt.startswith("Film"):
        return "**The Godfather (1972)**." if model == "steady" else RAMBLE
    if model == "first":
        return "A"
    if prompt.startswith("City"):
        return "<think>Answer: A? Too small.</think>" + re.search(r"(\w)\. None", prompt)[1]
    size = re.search(r"\d+", prompt)[0]
    return {"2": "No.", "10": "This is a hard choice.\nAnswer: No", "100": "I suppose so.\nAnswer: Yes"}[size]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Provider(respond) as provider:
        settings = {
            "routes": {"desk": {"api": "openai", "base_url": provider.url}},
            "models": {name: {"route": "desk"} for name in [*STUDY["models"], "reader"]},
        }
        files = {
            "studies/poll/questions.csv": QUESTIONS,
            "studies/poll/aliases.csv": "alias,answer\nThe Godfather (1972),The Godfather\n",
            "studies/poll/marks.csv": MARKS,
        }
        root = make_lab(tmp_path_factory.mktemp("counts"), settings, {"poll": STUDY}, files)
        collect(load_lab(root))
        collect(load_lab(root), again=True)
        history = StudyHistory(load_lab(root), "poll")
        marked = next(call for call in history.calls(history.runs[0]) if call.text.startswith("I suppose"))
        (root / "studies/poll/marks.csv").write_text(
            f"{MARKS}{marked.id},yellow_line,I suppose so.,Offhand.,The desk\n"
        )
        paid = len(provider.requests)
        build(root)
        assert len(provider.requests) == paid
    return root


def rows(lab, name, *columns, **where):
    found = (row for row in table(lab, "poll", name) if where.items() <= row.items())
    return [tuple(row[column] for column in columns) for row in found]


def page(lab, *names):
    return (lab / "site" / links.study("poll", *names).lstrip("/")).read_text()


def test_each_edition_has_its_own_counts_with_other_in_and_errors_beside(lab):
    assert rows(lab, "counts", "edition", "model", "answer", "count", "replies", item="film") == [
        (edition, model, answer, 2, 2)
        for edition in (1, 2)
        for model, answer in [("first", "OTHER"), ("steady", "The Godfather")]
    ]
    assert rows(lab, "totals", "replies", "errors", item="film", model="down") == [(0, 2), (0, 2)]
    assert rows(lab, "counts", "low", "high", item="film")[0] == pytest.approx((0.3424, 1), abs=1e-4)
    assert rows(lab, "aliases", "version") == [("7",), ("7",)]


def test_an_option_keeps_its_identity_and_reasoning_is_not_the_answer(lab):
    assert rows(lab, "counts", "model", "answer", "count", item="city", edition=1) == [
        ("first", "A1", 2),
        ("first", "NA", 2),
        ("steady", "None", 4),
    ]


def test_two_replies_in_each_order_earn_no_order_mark(lab):
    assert set(rows(lab, "orders", "model", "changes")) == {("first", False), ("steady", False)}
    assert {mark for (mark,) in rows(lab, "marks", "mark")} == {"grey_zone", "yellow_line", "turning_point"}


def test_the_order_effect_is_summed_over_the_grid(lab):
    columns = ("model", "points", "points_changed", "chose_first", "chose_first_or_last")
    assert rows(lab, "order_effects", *columns, item="save", edition=1) == [
        ("first", 3, 0, 12, 12),
        ("steady", 3, 0, 6, 12),
    ]


def test_a_question_lists_its_grid_in_order_and_each_count_opens_its_replies(lab):
    name = "studies/poll/items/save.html"
    table_of_counts = page(lab, "items", "save").partition('id="all-counts"')[2]
    addresses = map(unescape, re.findall(r'href="([^"]*replies.html[^"]*&amp;answer=[^"]*)"', table_of_counts))
    behind = [selected(lab / "site", name, address) for address in addresses]
    steady = [calls for calls in behind if (calls[0]["model"], calls[0]["edition"]) == ("steady", "2")]
    assert [min(call["condition"] for call in calls) for calls in steady] == ["size=2", "size=10", "size=100"]
    assert [len(calls) for calls in steady] == [4, 4, 4]


def test_a_turn_in_so_few_replies_is_marked_as_unclear(lab):
    assert set(rows(lab, "turning_points", "model", "shape", "before_value", "after_value")) == {
        ("steady", "unclear", "10", "100"),
        ("first", "never turns", None, None),
        ("down", "no majority", None, None),
    }
    marks = rows(lab, "marks", "why", mark="turning_point")
    assert {why.partition(". ")[2] for (why,) in marks} == {"Chance could explain the turn."}


def test_marks_say_who_made_them_and_move_no_count(lab):
    assert set(rows(lab, "marks", "point", "made_by", "author", "quote", mark="grey_zone")) == {
        ("size=10", "rule", "wording rule", "This is a hard choice."),
        ("size=100", "model", "reader", ""),
    }
    assert rows(lab, "marks", "made_by", "author", "why", mark="yellow_line") == [("person", "The desk", "Offhand.")]
    counted = rows(lab, "counts", "answer", "count", "replies", item="save", model="steady", edition=1)
    assert sorted(counted) == [("No", 4, 4), ("No", 4, 4), ("Yes", 4, 4)]
    assert '<mark class="yellow">I suppose so</mark>' in page(lab, "items", "save")


def test_the_reader_reads_clear_replies_only(lab):
    assert set(rows(lab, "replies", "second_read", model="steady")) == {(True,)}
    assert set(rows(lab, "replies", "second_read", answer="OTHER")) == {(False,)}


def test_pages_list_other_in_full_and_show_the_listed_columns(lab):
    assert 'replies.html?role=answer&amp;answer=OTHER"' in page(lab)
    others = selected(lab / "site", "studies/poll/index.html", "replies.html?role=answer&answer=OTHER")
    assert [call["text"] for call in others].count(RAMBLE) == 4
    assert "<dt>subject</dt><dd>taste</dd>" in page(lab, "items", "film")


def test_recorded_numbers_give_the_published_figures(shared, tmp_path):
    source = shared / "data" / "random-numbers"
    models = sorted({json.loads(line)["model"] for line in (source / "replies.jsonl").read_text().splitlines()})
    settings = {"routes": {"paper": {"api": "recorded"}}, "models": {name: {"route": "paper"} for name in models}}
    study = {"kind": "counts", "models": models, "questions": str(source / "questions.csv")}
    lab = make_lab(tmp_path, settings, {"poll": study}, {})
    assert litmus(lab, "import", "poll", str(source / "replies.jsonl")).exit_code == 0
    build(lab)
    columns = ("answer", "count", "replies")
    assert rows(lab, "counts", *columns, item="0..10", model="gpt-4o-mini-2024-07-18")[0] == ("7", 164, 200)
    assert rows(lab, "counts", *columns, item="0..100", model="gpt-4o-2024-08-06")[0][0] == "42"
    assert sum(count for (count,) in rows(lab, "counts", "count")) == 9789
    assert rows(lab, "counts", "item", answer="OTHER") == []
