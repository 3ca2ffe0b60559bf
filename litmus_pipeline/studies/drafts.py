"""Which studies are private, and logging a study when it stops being so.

The log is published, so a study is private until its configuration is logged. That happens as it is first asked or
imported into, or earlier if it has a plan or says `draft: false`.

A draft is not even asked. A study is one while it says `draft: true`. One that says nothing is a draft from its pilot
until `litmus run` releases it: the pilot leaves a hold, which is the file `NAME.draft` in the pilots' record.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from litmus_pipeline.common.files import fingerprint, sha256, write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab, pilots_of
from litmus_pipeline.lab.snapshots import latest_configs
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Piloted
from litmus_pipeline.studies import amendments

_FINGERPRINTS_KEPT = 100  # in a hold. One that matches is enough to know a renamed study.


def draft_names(lab: Lab) -> set[str]:
    """Which of the lab's studies are drafts."""
    studies = _every_study(lab)
    held = {*holds(lab.root), *_renamed(lab)}

    def is_held(study: Study) -> bool:
        if study.name not in held or is_running(lab, study):
            return False
        return not (lab.archive.runs_of(study.name) and _is_logged(lab, study))

    return {name for name, study in studies.items() if (is_held(study) if study.draft is None else study.draft)}


def is_running(lab: Lab, study: Study) -> bool:
    """Whether the study is due every day, and has begun."""
    return kind_named(study.kind).recurs and any(not run.source for run in lab.archive.runs_of(study.name))


def unasked(lab: Lab) -> set[str]:
    """The studies that are no drafts, but stay private until they are first asked or imported into."""
    unplanned = (study for study in lab.studies.values() if study.plan is None and study.draft is None)
    return {study.name for study in unplanned if not lab.archive.runs_of(study.name)}


def log_studies(lab: Lab, opening: Collection[str] = ()) -> dict[str, str]:
    """Under the lab's lock: log what is public of its studies, and of those that are `opening` a run.

    Returns the fingerprint of each of their configurations.
    """
    logged = amendments.record(as_drafts(lab, unasked(lab) - set(opening)))
    lab.archive.refresh()
    log_pilot_asks(lab)
    return logged


def as_drafts(lab: Lab, names: Collection[str]) -> Lab:
    """The lab with these studies among its drafts, for work that must not log them."""
    return _with_these_drafts(lab, {*lab.drafts, *names})


def all_as_drafts(lab: Lab) -> Lab:
    """The lab for work that is no study's."""
    return as_drafts(lab, lab.studies)


def with_drafts(lab: Lab) -> Lab:
    """The lab as if its drafts were released, for planning. Its studies must never be logged."""
    return _with_these_drafts(lab, set())


def released_by_run(lab: Lab, names: Collection[str]) -> list[str]:
    """The drafts that `litmus run` with these studies asks. One that says `draft: true` is never among them.

    In a lab that asks every day, a run that names no study may be a timer's, and releases none.
    """
    if not names and not any(is_running(lab, study) for study in lab.studies.values()):
        names = lab.drafts
    return [name for name, study in lab.drafts.items() if name in names and not study.draft]


def release(lab: Lab, names: Collection[str]) -> Lab:
    """The lab for `litmus run` with these studies. The drafts that it releases are among its studies for good."""
    freed = released_by_run(lab, names)
    if not all(name in freed or name in lab.studies for name in names):
        return lab  # a command that will be refused releases nothing
    if (names or freed) and holds(lab.root):
        with lab.locked():
            update_holds(lab)
            for name in (*names, *freed):
                _hold_file(lab.root, name).unlink(missing_ok=True)
    return _with_these_drafts(lab, lab.drafts.keys() - freed)


def why_held(study: Study) -> str:
    """Why a draft is held back, and how to release it."""
    if study.draft:
        return f"{study.name} says `draft: true`. To ask and publish it, set `draft: false` in its study.yaml."
    return (
        f"{study.name} is a draft since its pilot. To ask and publish it, run `litmus run {study.name}`, "
        "or add `draft: false` to its study.yaml."
    )


def why_private(lab: Lab) -> Iterator[str]:
    """A sentence or two for each study that a publish leaves out, or leaves as it was."""
    for study in lab.drafts.values():
        yield f"Study {why_held(study)}"
    for name in sorted(unasked(lab)):
        yield (
            f"Study {name} stays private until it is asked or imported into. To publish it before that, "
            "give it a `plan` or add `draft: false` to its study.yaml."
        )


def refusal(lab: Lab, name: str) -> BadInput:
    return BadInput(f"study {why_held(lab.drafts[name])}", Where(lab.root / "studies" / name / "study.yaml"))


def holds(root: Path) -> dict[str, Path]:
    """The file of each hold in a lab, by the name of its study."""
    return {path.stem: path for path in sorted(pilots_of(root).glob("*.draft"))}


def hold(lab: Lab, study: Study) -> None:
    """Make the study a draft until it is released. The hold lists fingerprints of its texts, to follow a rename."""
    path, data = _hold_file(lab.root, study.name), b"\n".join(sorted(_fingerprints(study))[:_FINGERPRINTS_KEPT])
    if not path.is_file() or path.read_bytes() != data:
        write_whole(path, data)


def update_holds(lab: Lab) -> None:
    """Under the lab's lock: let each hold follow its study's new name and wording, and `draft: false` end it."""
    if not pilots_of(lab.root).exists():
        return
    studies, (_, private) = _every_study(lab), lab.archives
    segments.recover(private)
    renamed = _renamed(lab)
    for name, old in renamed.items():
        hold(lab, studies[name])
        if asks := _unlogged_asks(lab)[old]:
            private.append(Piloted(study=old, asks=-asks), Piloted(study=name, asks=asks))
    for name, path in holds(lab.root).items():
        if name in studies and studies[name].draft is not False:
            hold(lab, studies[name])
        elif name in studies or name in renamed.values():
            path.unlink()


def log_pilot_asks(lab: Lab) -> None:
    """Under the lab's lock: log how many new pilot asks each study has had, once the log names that study."""
    if pilots_of(lab.root).exists():
        public, _ = lab.archives
        asks, listed = _unlogged_asks(lab), latest_configs(public)
        public.append(*(Piloted(study=name, asks=asks[name]) for name in listed if asks[name] > 0))


def _unlogged_asks(lab: Lab) -> Counter[str]:
    """By study. Its pilot calls are in the run of its name, and the pilots' log moves them to a new name."""
    public, private = lab.archives
    for archive in lab.archives:
        archive.refresh()
    asks = Counter({run: sum(each.settled for each in sealed) for run, sealed in private.segments.items()})
    for event in private.log.events(Piloted):
        asks[event.study] += event.asks
    for event in public.log.events(Piloted):
        asks[event.study] -= event.asks
    return asks


def _renamed(lab: Lab) -> dict[str, str]:
    """The old name of each study that was never asked, and has a text of a held study that is no longer there."""
    studies = _every_study(lab)
    new = [study for name, study in studies.items() if not lab.archive.runs_of(name)]
    renamed: dict[str, str] = {}
    for old, path in holds(lab.root).items():
        kept = set(path.read_bytes().split())
        if old not in lab.invalid and not (old in studies and kept & _fingerprints(studies[old])):
            renamed |= {study.name: old for study in new if kept & _fingerprints(study)}
    return renamed


def _fingerprints(study: Study) -> set[bytes]:
    """One for each of the study's texts, and one for all of its settings, since an arena may have no text."""
    texts = [study.title, study.about, study.plan and study.plan.text, *(item.text for item in study.items)]
    settings = study.model_dump_json(exclude={"name", "roster"})
    return {fingerprint(text)[:16].encode() for text in (*texts, settings) if text}


def _is_logged(lab: Lab, study: Study) -> bool:
    """Whether the study stands as the log has it, and so holds nothing that is still private."""
    return latest_configs(lab.archive).get(study.name) == sha256(amendments.public_json(lab, study))


def _every_study(lab: Lab) -> dict[str, Study]:
    return dict(sorted({**lab.studies, **lab.drafts}.items()))


def _with_these_drafts(lab: Lab, names: set[str]) -> Lab:
    if names == lab.drafts.keys():
        return lab
    every = _every_study(lab).items()
    studies = {name: study for name, study in every if name not in names}
    return replace(lab, studies=studies, drafts={name: study for name, study in every if name in names})


def _hold_file(root: Path, name: str) -> Path:
    return pilots_of(root) / f"{name}.draft"
