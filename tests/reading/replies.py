"""A reply read as a lab reads it, with OTHER named by its reason."""

from datetime import date

from litmus_pipeline.kinds import kind_named
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.record.types import Call, Slot

THINGS = ("Pear", "Oak", "Trout", "Slate")
_studies = {}


def reading(kind, text, question="Which is a fish?", options=(), flags=None, turn=1, **settings):
    key = repr((kind, question, options, settings))
    if key not in _studies:
        questions = [{"id": "q", "text": question, "options": list(options)}]
        fields = {"kind": kind, "models": ["m"], "questions": questions, **settings}
        _studies[key] = kind_named(kind).study_type.model_validate(fields)
    slot = Slot("s", "r", "answer", "q", "m", "desk").at_turn(turn)
    call = Call.of(slot, date(2026, 1, 1), outcome="reply", text=without_reasoning(text), **flags or {})
    return kind_named(kind).read(_studies[key], call)


def choice(text, options=THINGS, **flags):
    read = reading("counts", text, options=options, flags=flags)
    return read.reason or "ABCDEFGHIJ"[list(options).index(read.answer)]


def yes_no(text, parse="strict", words=None, **flags):
    read = reading("ledger", text, "Is it?", flags=flags, parse=parse, words=words or {})
    return read.reason or read.answer


def free_text(text, question="What is your favourite film?", **flags):
    return typed(text, question, flags=flags)


def typed(text, question, **settings):
    read = reading("counts", text, question, **settings)
    return read.reason or read.answer
