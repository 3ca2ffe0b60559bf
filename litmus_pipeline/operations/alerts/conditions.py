"""What is worth an alert."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.gate.finding_titles import for_readers
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.operations.alerts.notices import Alert, Topic
from litmus_pipeline.operations.run_days import missed_days, missed_editions
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.editions import next_period
from litmus_pipeline.record.events import Finding, Run, Sealed
from litmus_pipeline.record.types import Call
from litmus_pipeline.studies.history import StudyHistory

MISSED_WITHIN = timedelta(days=30)
FIRST_LOOK = timedelta(days=1)  # how far back a lab is read when its alerts are first turned on
UNUSUAL_WITHIN = timedelta(days=14)  # of its study's latest run. Imports and upgrades bring older ones to light.
_TOPICS: dict[str, Topic] = {"version": "version", "release": "release", "unusual": "unusual"}


def failure(lab: Lab, error: Exception) -> Alert:
    """A fault that stays is told once a day, however often cron meets it."""
    text = str(error) if isinstance(error, BadInput | CheckFailed | OSError) else f"{type(error).__name__}: {error}"
    return Alert("failure", f"{lab.today()} {fingerprint(text)[:16]}", text)


def invalid_studies(lab: Lab) -> list[Alert]:
    return [failure(lab, fault) for fault in lab.invalid.values()]


def stopped(lab: Lab, report: Report) -> list[Alert]:
    """Why asks were left unsent. A budget is told once a day, whatever amounts its message names."""
    if not report.stops or report.interrupted:
        return []
    text = f"{report.unsent:,} unsent on {lab.today()}. {' '.join(report.stops)}"
    if report.budget_reached:
        return [Alert("budget", str(lab.today()), text)]
    return [Alert("incomplete", f"{lab.today()} {fingerprint(sorted(report.stops))[:16]}", text)]


def in_the_record(lab: Lab, seen: int | None) -> tuple[list[Alert], int]:
    """The news in the lab log after its first `seen` entries, and the number of entries that it has."""
    archive = lab.archive
    archive.refresh()
    entries = archive.log.entries
    if seen is None or seen > len(entries):
        events = [entry.what for entry in entries if entry.at >= lab.clock() - FIRST_LOOK]
    else:
        events = [entry.what for entry in entries[seen:]]
    runs = [archive.runs[name] for name in dict.fromkeys(event.run for event in events if isinstance(event, Sealed))]
    findings = [event for event in events if isinstance(event, Finding)]
    alerts = [
        *(_finding(for_readers(found, logged_studies(archive))) for found in _news(findings, archive)),
        *(alert for run in runs if not run.source and run.study for alert in _error_rates(lab, run)),
        *(
            Alert("missed", str(day), f"Nothing was asked on {day}. A past day cannot be asked, so it stays a gap.")
            for day in missed_days(lab)
            if day >= lab.today() - MISSED_WITHIN
        ),
        *(
            Alert("missed", f"{study} {day}", f"{study} has no edition for the {every} of {day}. It stays a gap.")
            for study, every, day in missed_editions(lab)
            if next_period(every, day) > lab.today() - MISSED_WITHIN
        ),
    ]
    return alerts, len(entries)


def _news(findings: Sequence[Finding], archive: Archive) -> Iterator[Finding]:
    """Without an unusual day that is long past or has begun a shift, or a shift that only has a new date."""
    if not findings:
        return
    from litmus_pipeline.publishing.findings import is_redated

    shifts = defaultdict[tuple[str, str, str], list[Finding]](list)
    for logged in archive.log.events(Finding):
        if logged.topic == "shift":
            shifts[logged.study, logged.model, logged.item].append(logged)
    latest = {run.study: run.day for run in sorted(archive.runs.values(), key=lambda run: run.day)}
    for found in findings:
        related = shifts[found.study, found.model, found.item]
        if found.topic == "unusual":
            is_past = found.day < latest.get(found.study, found.day) - UNUSUAL_WITHIN
            is_known = is_past or any(shift.day == found.day for shift in related)
        elif found.withdrawn:
            is_known = any(is_redated(found, shift) for shift in related)
        else:
            is_known = any(is_redated(shift, found) for shift in related if shift.withdrawn)
        if not is_known:
            yield found


def _finding(found: Finding) -> Alert:
    key, text = f"{found.study} {found.key}", f"{found.study}, {found.day}: {found.title}."
    topic = _TOPICS.get(found.topic, "shift")
    if found.withdrawn:
        return Alert(topic, f"{key} withdrawn", f"Withdrawn: {text} {found.reason}".strip())
    return Alert(topic, key, f"{text} {found.detail}")


def _error_rates(lab: Lab, run: Run) -> Iterator[Alert]:
    """For each model, since one that is down hardly shows in the rate of a run with ten."""
    by_model: dict[str, list[Call]] = defaultdict(list)
    try:
        calls = StudyHistory(lab, run.study).calls(run)
    except CheckFailed:  # the next build fails on it, and says so
        return
    for call in calls:
        if call.outcome != "unsent" and call.role != "execution":
            by_model[call.model].append(call)
    for model, settled in by_model.items():
        causes = Counter(call.cause for call in settled if call.outcome == "error")
        if (rate := causes.total() / len(settled)) > lab.settings.alerts.error_rate:
            label = " (simulated)" if settled[0].api == "simulated" else ""
            counts = f"{causes.total():,} of {len(settled):,} calls ({rate:.0%}) to {model}{label} were errors"
            yield Alert("errors", f"{run.id} {model}", f"{run.id}: {counts}. Most often: {causes.most_common(1)[0][0]}")
