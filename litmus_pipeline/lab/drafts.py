"""Drafts: studies that are neither asked nor logged, so that their wording stays private and free to change.

A study is a draft while it says `draft: true`. One that says nothing is a draft from a pilot until `litmus run` asks
it, except while it has runs and stands as it was logged.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab, pilots_of
from litmus_pipeline.lab.public_config import public_json
from litmus_pipeline.lab.snapshots import latest_configs
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Piloted


def is_draft(lab: Lab, study: Study) -> bool:
    if study.draft is not None:
        return study.draft
    return _mark(lab, study.name).exists() and not (lab.archive.runs_of(study.name) and is_logged(lab, study))


def is_logged(lab: Lab, study: Study) -> bool:
    """Whether the study stands as the log has it, and so holds nothing that is still private."""
    return latest_configs(lab.archive).get(study.name) == sha256(public_json(lab, study))


def hold(lab: Lab, name: str) -> None:
    """Make the study a draft until it is released."""
    write_whole(_mark(lab, name), b"")


def released_by_run(lab: Lab, names: Collection[str]) -> list[str]:
    """The drafts that `litmus run` with these studies asks. One that says `draft: true` is never among them.

    In a lab that asks every day, a run that names no study may be a timer's, and releases none.
    """
    if not names and not any(is_running(lab, study) for study in lab.studies.values()):
        names = lab.drafts
    return [name for name, study in lab.drafts.items() if name in names and not study.draft]


def is_running(lab: Lab, study: Study) -> bool:
    """Whether the study is due every day, and has begun."""
    return kind_named(study.kind).recurs and any(not run.source for run in lab.archive.runs_of(study.name))


def release(lab: Lab, names: Collection[str]) -> Lab:
    """The lab for `litmus run` with these studies. The drafts that it releases are among its studies for good."""
    freed = {name: lab.drafts[name] for name in released_by_run(lab, names)}
    if not all(name in freed or name in lab.studies for name in names):
        return lab  # a command that will be refused releases nothing
    for name in (*names, *freed):
        _mark(lab, name).unlink(missing_ok=True)
    if not freed:
        return lab
    drafts = {name: study for name, study in lab.drafts.items() if name not in freed}
    return replace(lab, studies=dict(sorted({**lab.studies, **freed}.items())), drafts=drafts)


def with_drafts(lab: Lab) -> Lab:
    """The lab as if its drafts were released, for planning. It must never be settled."""
    return replace(lab, studies=dict(sorted({**lab.studies, **lab.drafts}.items())), drafts={}) if lab.drafts else lab


def all_as_drafts(lab: Lab) -> Lab:
    """The lab for work that is no study's: settling it logs none of their configurations."""
    return replace(lab, studies={}, drafts={**lab.studies, **lab.drafts})


def why_held(study: Study) -> str:
    """Why a draft is held back, and how to release it."""
    if study.draft:
        return f"{study.name} says `draft: true`. To ask and publish it, set `draft: false` in its study.yaml."
    return (
        f"{study.name} is a draft since its pilot. To ask and publish it, run `litmus run {study.name}`, "
        "or add `draft: false` to its study.yaml."
    )


def refusal(lab: Lab, name: str) -> BadInput:
    return BadInput(f"study {why_held(lab.drafts[name])}", Where(lab.root / "studies" / name / "study.yaml"))


def settle_pilots(lab: Lab) -> None:
    """Under the lab's lock: seal what a dead pilot left, log its number of asks, and let `draft: false` end a hold."""
    if not pilots_of(lab.root).exists():
        return
    public, private = lab.archives
    segments.recover(private)
    for archive in lab.archives:
        archive.refresh()
    # A study's pilot calls are in the run of its name. Runs with a dot hold executions and canaries.
    asks = Counter({run: sum(s.settled for s in sealed) for run, sealed in private.segments.items() if "." not in run})
    for event in public.log.events(Piloted):
        asks[event.study] -= event.asks
    public.append(*(Piloted(study=name, asks=count) for name, count in asks.items() if count > 0))
    for study in lab.studies.values():
        if study.draft is False:
            _mark(lab, study.name).unlink(missing_ok=True)


def _mark(lab: Lab, name: str) -> Path:
    return pilots_of(lab.root) / f"{name}.draft"
