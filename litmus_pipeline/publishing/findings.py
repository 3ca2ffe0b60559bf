"""Keep the log's findings in step with those that the studies report."""

from msgspec.structs import replace

from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.events import Finding, Reread
from litmus_pipeline.statistics.shifts import TESTS_VERSION

_OLD_TESTS = "The tests of an earlier version raised it, and the present, stricter ones do not bear it out."
_NEW_DATE = "The tests of an earlier version raised it. The present ones find it too, and list it anew."
_DROPPED = "The lab dropped a run of that day, and gives its reason in the study's list of runs."
_SAME_SHIFT = 14  # days


def unlogged_findings(published: Published) -> list[Finding]:
    """New findings, and withdrawals of those that no longer stand. What a `Reread` found is no news."""
    rows = published.query("from facts.findings order by study, day, key")
    standing = {(row["study"], row["key"]): Finding(**row) for row in rows}
    logged = {(found.study, found.key): found for found, _, _ in published.findings if not found.withdrawn}
    rereadings = published.archive.log.events(Reread)
    known = logged.keys() | {(event.study, key) for event in rereadings for key in event.found}
    new = [finding for key, finding in standing.items() if key not in known]
    # An old shift that a `Reread` undid is withdrawn with its reason too: the tests changed as well as the readings.
    logged |= {(old.study, old.key): old for old, _, reread in published.findings if reread and _is_old_shift(old)}
    dropped = {(run.study, run.day) for run in map(published.archive.runs.__getitem__, published.archive.dropped)}
    return new + [
        replace(finding, withdrawn=True, reason=_reason(finding, new) or _DROPPED * ((key[0], finding.day) in dropped))
        for key, finding in logged.items()
        if key not in standing
    ]


def is_redated(old: Finding, new: Finding) -> bool:
    """Whether an earlier version's tests raised `old`, and `new` is the same shift as the present ones find it."""
    same_series = (old.study, old.model, old.item, old.topic) == (new.study, new.model, new.item, new.topic)
    is_near = abs((old.day - new.day).days) <= _SAME_SHIFT
    return same_series and is_near and _is_old_shift(old) and not _is_old_shift(new)


def _reason(withdrawn: Finding, new: list[Finding]) -> str:
    if any(is_redated(withdrawn, each) for each in new):
        return _NEW_DATE
    return _OLD_TESTS * _is_old_shift(withdrawn)


def _is_old_shift(finding: Finding) -> bool:
    return finding.topic == "shift" and finding.tests < TESTS_VERSION
