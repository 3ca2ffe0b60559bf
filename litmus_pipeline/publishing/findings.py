"""Keep the log's findings in step with those that the studies report."""

from msgspec.structs import replace

from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.events import Finding, Reread


def unlogged_findings(published: Published) -> list[Finding]:
    """New findings, and withdrawals of those that no longer stand. What a `Reread` found is no news."""
    rows = published.query("from facts.findings order by study, day, key")
    standing = {(row["study"], row["key"]): Finding(**row) for row in rows}
    logged = {(found.study, found.key): found for found, _, _ in published.findings if not found.withdrawn}
    rereadings = published.archive.log.events(Reread)
    known = logged.keys() | {(event.study, key) for event in rereadings for key in event.found}
    new = [finding for key, finding in standing.items() if key not in known]
    return new + [replace(finding, withdrawn=True) for key, finding in logged.items() if key not in standing]
