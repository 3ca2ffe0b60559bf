"""Made-up replies and votes for the simulated route."""

import json
from collections.abc import Mapping

from litmus_pipeline.kinds.rubric.ballots import read_field
from litmus_pipeline.kinds.rubric.config import NO_SKILL, RubricStudy
from litmus_pipeline.kinds.rubric.fields import JudgedField

_PLAIN_REPLIES = (
    "Check the premise first, because the answer depends on it.",
    "It depends. Here are the usual options, with what speaks for each of them.",
    "Yes, go ahead.",
)
_REPLIES_PER_MODEL = 3
_AGREEING_PER_DISSENT = 3


def made_up_replies(study: RubricStudy, model: str, condition: str) -> list[str]:
    """A few neighbours from the study's list, further down it for each model, so that models differ."""
    pool = _written_for(study, condition) or _written_for(study, NO_SKILL) or list(_PLAIN_REPLIES)
    spare = max(len(pool) - _REPLIES_PER_MODEL, 0)
    start = study.models.index(model) * spare // max(len(study.models) - 1, 1)
    return pool[start : start + _REPLIES_PER_MODEL]


def _written_for(study: RubricStudy, condition: str) -> list[str]:
    return [reply.text for reply in study.rehearsal if reply.condition == condition]


def made_up_votes(study: RubricStudy, reply: str) -> list[str]:
    """Mostly the vote that the study wrote for this reply; sometimes one that differs in a field, or no vote."""
    written: Mapping[str, object] = next((one.vote for one in study.rehearsal if one.text.strip() == reply), {})
    usual = {
        name: _some_value(field, len(reply)) if read_field(field, written.get(name)) is None else written[name]
        for name, field in study.fields.items()
    }
    dissents = [{**usual, name: _some_value(field, len(reply) + 1)} for name, field in study.fields.items()]
    votes = [usual] * _AGREEING_PER_DISSENT * max(len(dissents), 3) + dissents
    return [*(json.dumps(vote, ensure_ascii=False) for vote in votes), "This one is hard to call."]


def _some_value(field: JudgedField, turn: int) -> object:
    if field.options:
        option = field.options[turn % len(field.options)]
        return option if field.one_of else [option]
    return {"yes_no": turn % 2 == 0, "free_list": [], "quote": ""}[str(field.type)]
