"""A reply read as a lab reads it, with OTHER named by its reason."""

from datetime import date

from litmus_pipeline.kinds import kind_named
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.types import Call, Slot

THINGS = ("Pear", "Oak", "Trout", "Slate")
_studies = {}


def reading(kind, text, question="Which is a fish?", options=(), flags=None, **settings):
    key = repr((kind, question, options, settings))
    if key not in _studies:
        questions = [{"id": "q", "text": question, "options": list(options)}]
        fields = {"kind": kind, "models": ["m"], "questions": questions, **settings}
        _studies[key] = kind_named(kind).study_type.model_validate(fields)
    slot = Slot("s", "r", "answer", "q", "m", "desk")
    call = Call.of(slot, date(2026, 1, 1), outcome="reply", text=without_reasoning(text), **flags or {})
    return kind_named(kind).read(_studies[key], call)


def choice(text, options=THINGS, **flags):
    answer, reason, _ = reading("counts", text, options=options, flags=flags)
    return reason or "ABCDEFGHIJ"[list(options).index(answer)]


def yes_no(text, parse="strict", words=None, **flags):
    answer, reason, _ = reading("ledger", text, "Is it?", flags=flags, parse=parse, words=words or {})
    return reason or answer


def free_text(text, question="What is your favourite film?", **flags):
    answer, reason, _ = reading("counts", text, question, flags=flags)
    return reason or answer
