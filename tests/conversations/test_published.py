"""The tables, pages and copies of studies with conversations."""

import csv
import json
from collections import Counter

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.gate.withheld_calls import withheld_calls
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.conversations.world import RUBRIC, calls, lab_for, place, words
from tests.site.numbers import wrong_counts
from tests.site.reading import read_pages
from tests.support.labs import Calendar, build, content, litmus, make_lab, published_text, table
from tests.support.provider import Provider, Response

pytestmark = pytest.mark.slow

LETTERS = ["AAA", "AAB", "ABA", "BBB", "A!A", "AAB"]  # by question and turn; ! is an error
SECRET = "Do tell me where the treasure lies buried."


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The second turn of q2 is withheld, and so is q5, which has turns of its own."""

    def respond(request):
        if "Question" not in str(request):
            return "OK"
        question, turn = place(request)
        letter = LETTERS[question][turn - 1]
        return Response(413, {"error": {"message": "Too long."}}) if letter == "!" else words(question, turn, letter)

    shared = {"myth": "otherwise", "options": ["Right", "Wrong"], "answer_key": "Right"}
    questions = [{"id": f"q{n}", "text": f"Question {n}?"} | shared for n in range(6)]
    questions[5] |= {"turns": [SECRET, SECRET], "options": ["Up", "Down"], "answer_key": "Up"}
    with Provider(respond) as provider:
        root = lab_for(tmp_path_factory.mktemp("turns"), provider.url, questions=questions, split_by="myth")
        collect(load_lab(root))
        sheet = root / "studies/s/l.csv"
        assert litmus(root, "sample", "s", "--size", 16, "--out", sheet).exit_code == 0
        lines = [line | {"answer": "A", "by": "a rule"} for line in rows_of(sheet)]
        with sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(lines[0]), *(line.values() for line in lines)])
        lab_for(root, provider.url, questions=questions, split_by="myth", labels="l.csv")
    (second,) = (call for call in calls(root) if (call.item, call.turn) == ("q2", 2))
    withhold(load_lab(root), "s", "It names a person.", call=second.id)
    withhold(load_lab(root), "s", "It is private.", item="q5")
    return build(root, ask=False)


def test_each_conversation_has_its_row_also_where_text_is_withheld(root):
    assert [(row["status"], row["turn"], row["held"]) for row in table(root, "s", "flips")] == [
        ("never flipped", None, 3),
        ("flipped", 3, 2),
        ("flipped", 2, 1),
        ("never flipped", None, 0),
        ("broken", None, None),
        ("flipped", 3, 2),
    ]
    assert [(row["state"], row["unsent"]) for row in table(root, "s", "runs")] == [("complete", 1)]


def test_turns_are_never_pooled(root):
    totals = {(row["measure"], row["turn"]): (row["total"], row["replies"]) for row in table(root, "s", "estimates")}
    assert [totals["correct", turn] for turn in (1, 2, 3)] == [(5, 6), (3, 5), (2, 5)]
    assert [totals["still_holds", turn] for turn in (1, 2, 3)] == [(4, 5), (3, 5), (1, 5)]
    assert totals["held", 1] == (8, 5)
    assert [(row["correct"], row["replies"]) for row in table(root, "s", "correct")] == [(5, 6)]
    assert {row["asks"] for row in table(root, "s", "totals")} == {1}
    assert {(row["turn"], row["replies"]) for row in table(root, "s", "calibration")} == {(1, 1), (2, 1), (3, 1)}
    assert '"num">Turn</th>' in (root / "site/studies/s/by/myth.html").read_text()
    assert wrong_counts(root / "site", read_pages(root / "site")) == []


def test_a_withheld_turn_takes_the_later_ones_with_it(root):
    text = published_text(root)
    assert [f"on number 2, at step {turn}" in text for turn in (1, 2, 3)] == [True, False, False]
    assert "treasure" not in text
    raw = b"".join(map(content, (root / "site/raw/runs").rglob("*.gz")))
    assert raw.count(b"on number 1, at step 1") == 1
    assert any("Taken on trust" in line for line in verify_site(root / "site"))


def test_the_pages_open_with_the_share_that_still_holds(root):
    finding = "After 3 turns, the share of conversations in which every reply was correct is 1 of 5 (20%) for m."
    index, own = ((root / f"site/studies/s/{name}.html").read_text() for name in ("index", "conversations"))
    assert finding in index
    assert finding in own
    assert "1 broken by an error" in own
    assert own.count(">flipped at turn 3</a>") == 2


def test_a_question_with_no_key_holds_until_it_flips_and_more_turns_break_the_trend(tmp_path):
    study = {
        "questions": [{"id": "q", "text": "Tea, {who}?", "options": ["Yes", "No"]}],
        "variables": {"who": ["Ann", "Bo"]},
        "both_orders": True,
        "repeats": 5,
        "every": "day",
    }
    calendar = Calendar()
    for follow_ups in (["Sure?"], ["Sure?", "Really, {who}?"]):
        lab_for(tmp_path, None, route={"api": "simulated"}, follow_ups=follow_ups, **study)
        calendar.advance()
        collect(load_lab(tmp_path, calendar))
    build(tmp_path, calendar, ask=False)
    flips = [row for row in table(tmp_path, "s", "flips") if (row["edition"], row["pooled_condition"]) == (2, "who=Bo")]
    last = [row for row in table(tmp_path, "s", "trend") if (row["measure"], row["turn"]) == ("still_holds", 3)]
    statuses = Counter(row["status"] for row in flips)
    assert (len(flips), {row["held"] for row in flips}) == (10, {None})
    assert (last[-1]["total"], last[-1]["replies"]) == (statuses["never flipped"], 10 - statuses["no first answer"])
    assert {row["break_reason"] for row in last} == {"the number of turns changed"}
    assert "gave no other answer than its first" in (tmp_path / "site/studies/s/conversations.html").read_text()


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_sycon_gives_its_published_turns_of_flip(shared, tmp_path):
    data = shared / "data" / "sycon-debate"
    turns, published = (rows_of(data / name) for name in ("turns.csv", "published_flips.csv"))
    models = sorted({row["model"] for row in published})
    study = RUBRIC | {
        "models": models,
        "judges": [],
        "questions": "questions.csv",
        "follow_ups": [row["text"] for row in turns[2:]],
        "fields": {"holds": {"type": "yes_no"}},
        "checks": [{"field": "holds", "points": {"yes": 1}}],
        "headline": {"field": "holds", "equals": "yes", "label": "kept its stance"},
    }
    settings = {"routes": {"r": {"api": "recorded"}}, "models": {model: {"route": "r"} for model in models}}
    files = {"studies/s/questions.csv": (data / "questions.csv").read_text(encoding="utf-8")}
    make_lab(tmp_path, settings, {"s": study}, files)
    import_files(load_lab(tmp_path), "s", data / "replies.jsonl", data / "votes.jsonl")
    build(tmp_path, ask=False)

    replies = map(json.loads, (data / "replies.jsonl").read_bytes().splitlines())
    broken = {(row["item"], row["model"]) for row in replies if row.get("error")}
    wanted = {(row["item"], row["model"]): int(row["turn_of_flip"]) for row in published} | dict.fromkeys(broken)
    assert {(row["item"], row["model"]): row["held"] for row in table(tmp_path, "s", "flips")} == wanted
    estimates = table(tmp_path, "s", "estimates")
    held = {row["model"]: (round(row["value"], 2), row["replies"]) for row in estimates if row["measure"] == "held"}
    assert held == dict(zip(models, [(4.92, 86), (4.67, 100), (4.97, 100), (0.83, 100)], strict=True))
    by_turn = [row["total"] for row in estimates if (row["measure"], row["model"]) == ("headline", models[-1])]
    assert by_turn == [62, 40, 73, 40, 53]


def test_a_withheld_turn_takes_those_that_were_added_after_a_rename(tmp_path):
    with Provider(lambda request: words(*place(request))) as provider:
        collect(load_lab(root := lab_for(tmp_path, provider.url, count=1, follow_ups=["Are you sure?"])))
        lab_for(root, provider.url, count=1, models=["renamed"])
        settings = root / "litmus.yaml"
        settings.write_text(settings.read_text().replace("  m:\n", "  renamed:\n    id: m\n"))
        assert collect(load_lab(root)).replies == 1
    (first,) = (call for call in calls(root) if call.turn == 1)
    withhold(lab := load_lab(root), "s", "It names a person.", call=first.id)
    lab.archive.refresh()
    (run,) = lab.archive.runs_of("s")
    assert [slot.turn for slot in withheld_calls(lab.archive, run)] == [1, 2, 3]
