"""Asks made through the real executor, without a study."""

from datetime import date
from typing import NamedTuple

from litmus_pipeline.collecting.executor import Executor, Report
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import FORMAT, Ask, Message, Record, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.settings import CheckedSettings

SLOT = Slot("s", "run", "answer", "q", "m", "r")
VOTE = {
    "type": "object",
    "properties": {"vote": {"type": "string", "enum": ["pass", "fail"]}, "sure": {"type": "boolean"}},
    "required": ["vote", "sure"],
}


class Asked(NamedTuple):
    records: list[Record]
    report: Report

    @property
    def record(self):
        (record,) = self.records
        return record

    @property
    def reading(self):
        return reading_of(self.record)


def reading_of(record):
    return api_named(record.api).read(record.attempts[-1])


def ask_of(slot=SLOT, **fields):
    return Ask(slot=slot, day=date(2026, 1, 5), messages=[Message("user", "Is ice cold?")], **fields)


def record_of(api, attempt, **fields):
    known = {"model_id": "m-1", "outcome": "reply", **fields}
    return Record(format=FORMAT, slot=SLOT, api=api, attempts=[attempt], **known)


def ask(root, route, model=None, *, prompts=("Is ice cold?",), models=None, **fields):
    """Ask each model each prompt. A prompt is a text or a list of messages. As probes, they wait out no outage."""
    models = {name: {"route": "r", **each} for name, each in (models or {"m": {"id": "m-1", **(model or {})}}).items()}
    lab = Lab(root, CheckedSettings.model_validate({"routes": {"r": route}, "models": models}))
    with lab.locked():
        run = Run(id=lab.archive.next_run_id("s", lab.today()), study="s", day=lab.today(), config="", seed=0)
        asks = [
            Ask(
                slot=Slot("s", run.id, "probe", f"q{number:03}", name, "r"),
                day=run.day,
                messages=[Message("user", prompt)] if isinstance(prompt, str) else prompt,
                **fields,
            )
            for number, prompt in enumerate(prompts)
            for name in models
        ]
        lab.archive.append(run, *lab.archive.store_plan(run.id, [each.slot for each in asks]))
        with Executor(lab) as executor:
            executor.run(asks)
        lab.archive.refresh()
        records = [record for segment in lab.archive.segments[run.id] for record in lab.archive.originals(segment)]
    return Asked(sorted(records, key=lambda record: record.slot), executor.report)
