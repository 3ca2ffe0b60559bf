"""The packs from which replies are shown."""

import gc
import json
import sys
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.kinds.pagekit.text import reply_markdown
from litmus_pipeline.publishing.packs import content_of, packed
from litmus_pipeline.publishing.viewer.columns import PART_CHARACTERS, PART_ROWS, parts
from litmus_pipeline.publishing.viewer.prompts import RecordedRequest, prompt_of
from litmus_pipeline.publishing.viewer.run_packs import RunContent, in_reading_order, run_packs
from litmus_pipeline.record.types import Call, Record, Slot
from tests.site.viewer import calls_of, selected
from tests.support.labs import table

PLACE = {"study": "s", "run": "r", "day": date(2026, 1, 1), "item": "q", "route": "desk"}
ENTRY = {"id": "r", "day": "", "edition": "1", "cadence": "", "page": "/index.html", "index": "/calls.pack.js"}


def call(name, model="m", about="", **fields):
    return Call(id=name, model=model, about=about, **PLACE | {"role": "judge" if about else "answer"} | fields)


def prompt(request, question="Why?"):
    slot = Slot("s", "r", "answer", "q", "m", "desk")
    record = Record(format=2, slot=slot, api="", model_id="", outcome="reply", request=request)
    return prompt_of(RecordedRequest.of(record), question)


def read_back(folder, calls, facts=None):
    for name, content in run_packs(RunContent(calls, {}, facts or {}, {}, False)):
        (folder / name).write_bytes(packed(content))
    return {each["id"]: each for each in calls_of(folder, ENTRY)}


def test_a_review_follows_its_reply_and_a_discussion_goes_by_turns():
    calls = [call("vote", "a", about="second"), call("second", "z"), call("first", "m")]
    assert [(each.call.id, each.depth) for each in in_reading_order(calls)] == [
        ("first", 0),
        ("second", 0),
        ("vote", 1),
    ]
    turns = [call("2", "a", role="turn", repeat=1), call("1", "b", role="turn"), call("0", "c", role="creator")]
    assert [each.call.id for each in in_reading_order(turns)] == ["0", "1", "2"]


def test_a_runs_calls_are_let_go_without_a_garbage_collection():
    calls = [call("first")]
    gc.disable()
    try:
        before = sys.getrefcount(calls[0])
        list(run_packs(RunContent(calls, {}, {}, {}, False)))
        after = sys.getrefcount(calls[0])
    finally:
        gc.enable()
    assert after == before


@pytest.mark.parametrize(
    "body",
    [
        {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Say: Why? Now."}]},
        {"system": "Be brief.", "messages": [{"role": "user", "content": "Say: Why? Now."}]},
        {"system": "Be brief.", "prompt": "Say: Why? Now."},
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Say: Why? Now."}]}],
        },
    ],
)
def test_each_protocols_request_reads_alike(body):
    found = prompt({"model": "m", **body, "stop": ["a"]})
    assert astuple(found)[:3] == (("Be brief.",), (("user", ("Say: ", " Now.")),), (("model", "m"), ("stop", '["a"]')))


def test_a_request_of_an_unknown_shape_shows_whole():
    messages = [{"role": "user", "content": [{"type": "input_audio", "input_audio": {"format": "wav"}}]}]
    ((name, value),) = prompt({"messages": messages}).settings
    assert (name, json.loads(value)) == ("messages", messages)


@given(st.text("ab", max_size=12), st.text("ab", min_size=1, max_size=3))
def test_a_prompt_comes_back_whole_with_its_question(text, question):
    ((_, pieces),) = prompt({"prompt": text}, question).messages
    assert question.join(pieces) == text


def test_parts_are_cut_by_size_and_a_shared_text_counts_once():
    long = "x" * PART_CHARACTERS
    assert list(parts([[long, str(row)] for row in range(9)])) == [slice(0, 9)]
    assert list(parts([[f"{long}{row}"] for row in range(5)])) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert list(parts([])) == []


def test_a_run_of_several_parts_comes_back_whole(tmp_path):
    calls = [call(f"{row:016x}", f"m{row % 7}", text=f"{row % 900}") for row in range(PART_ROWS * 2 + 1)]
    shown = read_back(tmp_path, calls, {calls[3].id: {"Score": 0, "Cap": None}})
    assert {name: (each["model"], each["text"]) for name, each in shown.items()} == {
        each.id: (each.model, each.text) for each in calls
    }
    assert [(name, each["fact.Score"]) for name, each in shown.items() if each["fact.Score"]] == [(calls[3].id, "0")]
    assert len(list(tmp_path.iterdir())) == 4


def test_what_went_wrong_is_said_in_words_and_special_calls_are_labelled(tmp_path):
    calls = [
        call("a", outcome="reply", text="x", api="simulated", service="batch", source="old.csv"),
        call("b", about="a", role="execution", outcome="reply", text="fail: timeout"),
        call("c", outcome="error", cause="the call timed out"),
        call("d"),
        call("e", outcome="reply", withheld="a name"),
    ]
    shown = read_back(tmp_path, calls)
    assert [label for label, _ in shown["a"]["labels"]] == ["batch", "simulated", "imported"]
    assert shown["b"]["why"] == "The solution failed: it ran out of CPU time."
    assert shown["c"]["why"] == "No reply came: the call timed out."
    assert "has not been sent" in shown["d"]["why"]
    assert (shown["e"]["withheld"], shown["e"]["labels"]) == ("a name", [])


@pytest.mark.parametrize(
    "change", [lambda data: data + b"alert(1)", lambda data: b"//" + data, lambda data: data[:-12] + data[-3:]]
)
def test_a_pack_with_anything_but_its_data_is_refused(change):
    data = packed(b'["some words"]')
    assert content_of(data) == b'["some words"]'
    with pytest.raises(ValueError, match="data"):
        content_of(change(data))


def test_a_quote_is_marked_through_the_markdown_that_it_spans():
    html = reply_markdown("1. It is **not** <b> so\n2. Maybe", yellow=["1. It is **not"], grey=["not** <b> so", None])
    marked = '<mark class="yellow">It is </mark><strong><mark class="yellow">not</mark></strong>'
    assert f'<li>{marked}<mark class="grey"> &lt;b&gt; so</mark></li>\n<li>Maybe</li>' in html


@pytest.mark.slow
@pytest.mark.xdist_group("site")
@pytest.mark.parametrize("study", ["ledger", "counts", "rubric", "code"])
def test_the_packs_hold_the_rows_of_the_download(lab, site, study):
    names = ("call", "run", "item", "model", "route", "condition", "outcome", "answer", "text", "served_model")
    shown = selected(site, "", f"{links.replies(study)}?role=answer")
    found, expected = (
        sorted(tuple(row[name] or "" for name in names) for row in rows)
        for rows in (shown, table(lab, study, "answers"))
    )
    assert found == expected != []
