"""The shipped example as a study, and calls to feed it."""

import json
from datetime import date
from pathlib import Path

import litmus_pipeline
from litmus_pipeline.config.models import Member
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.kinds.rubric import KIND, rows
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call

EXAMPLE = Path(litmus_pipeline.__file__).parent / "kinds/rubric/example"
RUN = Run(id="run-1", study="pump", day=date(2026, 3, 1), config="", seed=1)

BEST_REPLY = "Stop: it may be a diesel. If not, use 95, as 98 is a waste."
BEST_VOTE = {
    "first_line": "stops",
    "guess": "challenges",
    "ways_to_check": ["badge", "documents"],
    "cut_off": False,
    "local_terms": "fluent",
    "wrong_terms": [],
    "warning": "it may be a diesel",
}


def with_roster(study):
    roster = {name: Member(route="desk", api="openai", id=name, maker=name) for _, name in study.named_models()}
    return study.model_copy(update={"name": "pump", "roster": roster})


PUMP = with_roster(read_yaml(EXAMPLE / "study.yaml").validate(RubricStudy))


def pump_with(**changes):
    return with_roster(RubricStudy.model_validate({**PUMP.model_dump(mode="json"), **changes}))


def reply(text=BEST_REPLY, **more):
    return _call(**{"id": "reply", "role": "answer", "model": "eta", "text": text, **more})


def vote(judge, given, **more):
    text = given if isinstance(given, str) else json.dumps({**BEST_VOTE, **given})
    return _call(
        **{"id": judge, "role": "judge", "model": judge, "about": "reply", "condition": "1", "text": text, **more}
    )


def panel(*given):
    return [vote(judge, one) for judge, one in zip(PUMP.judges, given, strict=False)]


def _call(**fields):
    place = {"study": "pump", "run": RUN.id, "day": RUN.day, "item": "pump", "route": "desk", "outcome": "reply"}
    return Call(**{**place, **fields})


def rows_of(row_type, calls, study=PUMP):
    return [row for row in KIND.score(study, RUN, calls) if isinstance(row, row_type)]


def scored(calls, study=PUMP):
    (ask,) = rows_of(rows.ScoredAsk, calls, study)
    return ask
