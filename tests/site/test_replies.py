import gc
import sys
from datetime import date

from litmus_pipeline.publishing.pages.replies import in_reading_order
from litmus_pipeline.record.types import Call


def call(name, model, about=""):
    place = {"study": "s", "run": "r", "day": date(2026, 1, 1), "item": "q", "route": "desk"}
    return Call(id=name, role="judge" if about else "answer", model=model, about=about, **place)


def test_a_review_follows_its_reply():
    calls = [call("vote", "a", about="second"), call("second", "z"), call("first", "m")]
    ordered = [(each.id, group) for each, group in in_reading_order(calls)]
    assert ordered == [("first", ("q", "m")), ("second", ("q", "z")), ("vote", ("q", "z"))]


def test_a_runs_calls_are_let_go_without_a_garbage_collection():
    calls = [call("first", "m")]
    gc.disable()
    try:
        before = sys.getrefcount(calls[0])
        list(in_reading_order(calls))
        after = sys.getrefcount(calls[0])
    finally:
        gc.enable()
    assert after == before
