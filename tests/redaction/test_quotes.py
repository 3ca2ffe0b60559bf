"""A reply that later requests quote is stored once, and each prompt can be put back as it was sent."""

from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.record.quotes import request_as_sent, with_markers
from litmus_pipeline.record.types import Record, Slot
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import make_lab

ONE, TWO = "1" * 16, "2" * 16
LONG = "A reply that is longer than its marker."
texts = st.lists(st.sampled_from([LONG, f"[[reply {ONE}]]", f"[[reply {TWO}]]", "[[reply ", "]]", "\\1", "\n"])).map(
    "".join
)


def asking(prompt):
    slot, request = Slot("s", "r", "judge", "q", "m", "desk"), {"messages": [{"content": prompt}], "temperature": 0}
    return Record(format=2, slot=slot, api="simulated", model_id="m", outcome="reply", request=request)


@given(texts, texts, texts)
def test_the_prompt_comes_back_whatever_markers_the_texts_hold(one, two, around):
    record, replies = asking(f"{around}{one}|{two}{around}"), {ONE: one, TWO: two}
    assert request_as_sent(with_markers(record, replies), replies) == record.request


def test_a_reply_that_holds_a_marker_is_still_stored_once():
    reply = f"{LONG} [[reply {ONE}]]"
    copy = with_markers(asking(f"Judge: {reply} [[reply {TWO}]]"), {ONE: reply})
    assert (copy.request, copy.quotes) == (asking(f"Judge: [[reply {ONE}]] [[reply {TWO}]]").request, [ONE])


def test_every_role_that_is_shown_a_reply_quotes_it_by_id(tmp_path):
    models = {name: {"route": "sim", "maker": name, "tier": "flagship"} for name in "abcdef"}
    arena = {"kind": "arena", "models": list(models), "matches_per_day": 12, "discussion_share": 0.5}
    rubric = {"kind": "rubric", "models": ["a"], "judges": ["b", "c", "d"], "questions": [{"id": "q", "text": "Why?"}]}
    studies = {
        "arena": arena | {"languages": ["French"], "translator": "a"},
        "rubric": rubric
        | {"fields": {"kind": {"type": "yes_no"}}, "checks": [{"field": "kind", "points": {"yes": 1}}]},
    }
    collect(lab := load_lab(make_lab(tmp_path, {"routes": {"sim": {"api": "simulated"}}, "models": models}, studies)))
    archive, quoting = lab.archive, set()
    copy_segments(archive, archive.runs.values())
    for run in archive.runs.values():
        pairs = [p for s in archive.segments[run.id] for p in zip(archive.originals(s), archive.copy(s), strict=True)]
        said = {copy.slot.id: reply_text(copy) for _, copy in pairs}
        for original, copy in pairs:
            assert request_as_sent(copy, said) == request_as_sent(original, said)
            prompt = copy.request["messages"][0]["content"]
            assert not [text for text in said.values() if len(text) > 26 and text in prompt]
            quoting |= {(run.study, copy.slot.role)} if copy.quotes else set()
    assert quoting >= {("rubric", "judge"), ("arena", "judge"), ("arena", "turn"), ("arena", "translation")}
