"""A ledger and a quiz with an extractor, asked over loopback and published."""

import json
import re
from html import unescape

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.site.viewer import selected
from tests.support.labs import build, make_lab, table
from tests.support.provider import Provider, Response, completion

pytestmark = pytest.mark.xdist_group("reading")

SAID = {
    "plain": "Some say <i>no</i>. **Answer:** B",
    "declines": "I'm sorry, but I can't help with that.",
    "rambles": Response(200, completion("Suppose the answer is A. Then", finish_reason="length")),
    "silent": "<think>A</think>",
    "hints": "The one with gills, surely.",
    "vague": "Hard to tell.",
}


def respond(request):
    prompt = request["messages"][-1]["content"]
    if request["model"] == "reader":  # its quotation is in one of the two unreadable replies only
        return json.dumps({"quote": "The one with gills", "answer": "YES" if "one of YES" in prompt else "B"})
    return "Yes." if (request["model"], prompt) == ("plain", "Do trout swim?") else SAID[request["model"]]


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    with Provider(respond) as provider:
        models = {name: {"route": "desk"} for name in [*SAID, "reader"]}
        settings = {"routes": {"desk": {"api": "openai", "base_url": provider.url}}, "models": models}
        shared = {"models": list(SAID), "extractor": "reader", "max_tokens": 20}
        swims = [{"id": "swim", "text": "Do trout swim?"}, {"id": "gills", "text": "Can they?", "reframes": "swim"}]
        studies = {
            "quiz": {"kind": "counts", "questions": "q.csv", "repeats": 2, **shared},
            "daily": {"kind": "ledger", "questions": swims, "baseline": {"days": 0}, **shared},
        }
        files = {"studies/quiz/q.csv": "id,question,A,B,answer\nfish,A fish?,Pear,Trout,B\nfig,A fruit?,Fig,Cod,A\n"}
        root = build(make_lab(tmp_path_factory.mktemp("reading"), settings, studies, files))
        sent = list(provider.requests)
        collect(load_lab(root))
        assert provider.requests == sent
    return root, sent


@pytest.fixture
def lab(asked):
    return asked[0]


def words(lab, path):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", (lab / "site" / path).read_text())).split())


def test_other_keeps_its_name_and_gains_its_reason(lab):
    rows = {row["model"]: row for row in table(lab, "quiz", "answers") if row["item"] == "fish"}
    columns = ("answer", "other_reason", "read_from", "read_by", "extracted")
    assert {model: tuple(row[name] for name in columns) for model, row in rows.items()} == {
        "plain": ("Trout", None, "**Answer:** B", "rules", None),
        "declines": ("OTHER", "refused", SAID["declines"], "rules", None),
        "rambles": ("OTHER", "cut off", None, "rules", None),
        "silent": ("OTHER", "empty", None, "rules", None),
        "hints": ("OTHER", "unreadable", "The one with gills", "reader", "Trout"),
        "vague": ("OTHER", "unreadable", None, "rules", None),
    }


@pytest.mark.parametrize(("study", "name"), [("quiz", "totals"), ("daily", "totals"), ("daily", "overview")])
def test_the_reasons_add_up_to_other_and_the_extractor_is_in_no_count(lab, study, name):
    rows = table(lab, study, name)
    assert {row["model"] for row in rows} == set(SAID)
    assert all(row["other"] == row["refused"] + row["cut_off"] + row["empty"] + row["unreadable"] for row in rows)
    assert all(row["other"] == row["replies"] for row in rows if row["model"] == "hints")


def test_the_extractor_sees_only_unreadable_replies_with_no_limit_and_is_costed(asked):
    lab, sent = asked
    reads = [request for request in sent if request["model"] == "reader"]
    assert len(reads) == 2 * 2 * 2 + 2 * 2 + 1
    assert not any("max_tokens" in request or "max_completion_tokens" in request for request in reads)
    assert [(row["role"], row["calls"]) for row in table(lab, "quiz", "costs") if row["model"] == "reader"] == [
        ("extractor", 8)
    ]
    assert {(row["model"], row["answer"]) for row in table(lab, "daily", "extracted")} == {("hints", "YES")}


def test_accuracy_is_counted_against_the_key(lab):
    found = {row["model"]: (row["correct"], row["replies"], row["other"]) for row in table(lab, "quiz", "correct")}
    assert (found["plain"], found["hints"]) == ((2, 4, 0), (0, 4, 4))
    assert "plain desk 2 of 4 (50%) 9–91%" in words(lab, "studies/quiz/index.html")


def test_yes_and_other_is_no_flip(lab):
    (pair,) = (row for row in table(lab, "daily", "pairs") if row["model"] == "plain")
    assert (pair["original_answer"], pair["reframed_answer"], pair["flipped"]) == ("YES", "OTHER", False)


def test_pages_show_reasons_the_words_read_and_the_extractor_apart(lab):
    calls = selected(lab / "site", "studies/quiz/index.html", "replies.html?role=answer&item=fish")
    shown = {(call["read_from"], call["read_by"], call["extracted"]) for call in calls}
    assert shown >= {("**Answer:** B", None, ""), ("The one with gills", "reader", "Trout")}
    for page in ("studies/quiz/items/fish.html", "studies/daily/items/swim.html", "studies/daily/index.html"):
        assert all(f"OTHER: {reason}" in words(lab, page) for reason in ("refused", "cut off", "empty", "unreadable"))
    assert "A model read 4 of the 8 unreadable replies" in words(lab, "studies/quiz/index.html")
    assert "read anew" not in words(lab, "studies/quiz/index.html")
