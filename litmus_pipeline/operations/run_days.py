"""The days on which the lab asked what was due. On some of them nothing was, so the runs alone do not tell."""

from datetime import date, timedelta
from pathlib import Path

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies, logged_study
from litmus_pipeline.record.editions import Every, missed_periods


def note_day_asked(lab: Lab, day: date) -> None:
    """Note that the lab asked what was due on `day`. The caller holds the lab's lock."""
    if day not in (days := _noted(lab)):
        write_whole(_path(lab), "".join(f"{each}\n" for each in sorted({*days, day})).encode())


def days_asked(lab: Lab) -> set[date]:
    """With the days of imported runs."""
    return _noted(lab) | {run.day for run in lab.archive.runs.values() if run.cadence == "daily"}


def missed_days(lab: Lab) -> list[date]:
    """The days before today with no run, since a ledger or an arena that is still in the lab first ran."""
    recurring = {
        name
        for name, study in logged_studies(lab.archive).items()
        if kind_named(study.kind).recurs and (lab.root / "studies" / name).is_dir()
    }
    today, asked = lab.today(), days_asked(lab)
    first = min(
        (run.day for run in lab.archive.runs.values() if run.study in recurring and not run.source), default=today
    )
    return [day for number in range((today - first).days) if (day := first + timedelta(days=number)) not in asked]


def missed_editions(lab: Lab) -> list[tuple[str, Every, date]]:
    """The periods that have ended without a run, in each study since it was first asked with its present `every`."""
    missed = []
    for name, study in logged_studies(lab.archive).items():
        runs = lab.archive.runs_of(name)
        if study.every and study.live(study.models) and (lab.root / "studies" / name).is_dir():
            own = (run for run in runs if not run.source and logged_study(lab.archive, run.config).every == study.every)
            since = next((run.day for run in own), lab.today())
            missed += [(name, study.every, period) for period in missed_periods(study.every, runs, since, lab.today())]
    return missed


def _noted(lab: Lab) -> set[date]:
    return set(map(date.fromisoformat, _path(lab).read_text().split())) if _path(lab).is_file() else set()


def _path(lab: Lab) -> Path:
    """Existing workflows keep this file by its name."""
    return lab.root / "data" / "attendance.txt"
