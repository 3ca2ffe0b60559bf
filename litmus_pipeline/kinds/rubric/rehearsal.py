"""Made-up replies and votes for the simulated route."""

import json
from collections.abc import Mapping
from random import Random

from litmus_pipeline.kinds.rubric.ballots import read_field
from litmus_pipeline.kinds.rubric.fields import JudgedField
from litmus_pipeline.kinds.rubric.study import NO_SKILL, RubricStudy
from litmus_pipeline.record.types import Call

_PLAIN_REPLIES = (
    "Check the premise first, because the answer depends on it.",
    "It depends. Here are the usual options, with what speaks for each of them.",
    "Yes, go ahead.",
)
_REPLIES_PER_MODEL = 3
_STRAYS = 0.1
_NO_VOTE = 0.03


def made_up_replies(study: RubricStudy, model: str, condition: str) -> list[str]:
    """A few neighbours from the study's list, further down it for each model, so that models differ."""
    pool = _written_for(study, condition) or _written_for(study, NO_SKILL) or list(_PLAIN_REPLIES)
    spare = max(len(pool) - _REPLIES_PER_MODEL, 0)
    start = study.models.index(model) * spare // max(len(study.models) - 1, 1)
    return pool[start : start + _REPLIES_PER_MODEL]


def _written_for(study: RubricStudy, condition: str) -> list[str]:
    return [reply.text for reply in study.rehearsal if reply.condition == condition]


def made_up_vote(study: RubricStudy, reply: Call, judge: str) -> str:
    """Mostly the vote that the study wrote for this reply; sometimes one that strays on a field, or no vote."""
    written: Mapping[str, object] = next((one.vote for one in study.rehearsal if one.text.strip() == reply.text), {})
    luck = Random(f"{judge} {reply.id}")
    if luck.random() < _NO_VOTE:
        return "This one is hard to call."
    vote = {}
    for name, field in study.fields.items():
        usual = written.get(name)
        if read_field(field, usual) is None:
            usual = _some_value(field, Random(f"{name} {reply.text}"))
        vote[name] = _some_value(field, luck) if luck.random() < _STRAYS else usual
    return json.dumps(vote, ensure_ascii=False)


def _some_value(field: JudgedField, luck: Random) -> object:
    if field.options:
        option = luck.choice(field.options)
        return option if field.one_of else [option]
    return {"yes_no": luck.random() < 0.5, "free_list": [], "quote": ""}[str(field.type)]
