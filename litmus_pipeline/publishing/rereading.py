"""What changes when old replies are read anew, under new rules or amended settings, as events for the log."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import duckdb

from litmus_pipeline.calls.store import RunStore, StoredHistory
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import ReadingTable
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.publishing.findings import unlogged_findings
from litmus_pipeline.publishing.manifest import read_manifest
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.reading import RULES_VERSION
from litmus_pipeline.record.events import Configured, Event, Finding, Reread, Run
from litmus_pipeline.warehouse.tables import published_tables


def unlogged_rereadings(published: Published, store: RunStore, last_site: Path) -> Iterator[Reread]:
    """One event for each study whose published readings or findings follow from other rules than today's."""
    then = _events_on(last_site, published)
    for study in published.studies.values():
        runs = published.archive.runs_of(study.name)
        logged = [event.rules for event in published.archive.log.events(Reread) if event.study == study.name]
        previous = max(logged, default=min((run.reading_rules for run in runs), default=RULES_VERSION))
        is_upgraded, is_amended = previous < RULES_VERSION, _is_amended(published, study, then)
        if not (is_upgraded or is_amended):
            continue
        known = {event.id for event in then if isinstance(event, Run)}
        earlier = known if then else {run.id for run in runs if run.reading_rules < RULES_VERSION}
        found, undone = _findings_changed(published, store, study, earlier)
        compared, changed = _readings_changed(published, study, last_site) if then and is_upgraded else (None, None)
        if is_upgraded or found or undone:
            yield Reread(
                study=study.name,
                rules=RULES_VERSION,
                previous_rules=previous,
                compared=compared,
                changed=changed,
                amended=is_amended,
                found=found,
                undone=undone,
            )


def _events_on(site: Path, published: Published) -> list[Event]:
    """The log as it stood when `site` was built. It is empty if that is not an earlier site of this lab."""
    log = published.archive.log
    try:
        head = read_manifest(site).head
    except (OSError, CheckFailed):
        return []
    return [entry.what for entry in log.entries[: log.heads.index(head) + 1]] if head in log.heads else []


def _is_amended(published: Published, study: Study, then: Sequence[Event]) -> bool:
    configs = [event.sha256 for event in then if isinstance(event, Configured) and event.study == study.name]
    if not configs or (before := published.study_at(configs[-1])).kind != study.kind:
        return False
    return kind_named(study.kind).rules(before) != kind_named(study.kind).rules(study)


class _EarlierHistory(StoredHistory):
    def __init__(self, store: RunStore, name: str, earlier: Collection[str]) -> None:
        super().__init__(store, name)
        self._earlier = earlier

    @property
    def runs(self) -> Sequence[Run]:
        return [run for run in super().runs if run.id in self._earlier]


def _findings_changed(
    published: Published, store: RunStore, study: Study, earlier: Collection[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys of the shifts that the earlier runs alone now bring, and of those that they no longer bear out.

    What the later runs add to that is news, and is logged as it would be on any day.
    """
    news = [each for each in unlogged_findings(published) if each.study == study.name and each.topic != "version"]
    if not news:
        return (), ()
    rows = kind_named(study.kind).summarise(study, _EarlierHistory(store, study.name, earlier))
    standing = {row.key for row in rows if isinstance(row, Finding)}
    return (
        tuple(each.key for each in news if not each.withdrawn and each.key in standing),
        tuple(each.key for each in news if each.withdrawn and each.key not in standing),
    )


def _readings_changed(published: Published, study: Study, site: Path) -> tuple[int, int] | tuple[None, None]:
    """How many readings of the last site are still published, and how many of those differ."""
    try:
        counts = [_compare(published, study, table, site) for table in kind_named(study.kind).reading_tables]
    except duckdb.Error:  # its tables are missing or damaged
        return None, None
    return sum(compared for compared, _ in counts), sum(changed for _, changed in counts)


def _compare(published: Published, study: Study, table: ReadingTable, site: Path) -> tuple[int, int]:
    folder, keys = site / "data" / study.name, ", ".join(f'"{key}"' for key in table.keys)
    patterns = (".parquet", ".*.parquet", "/parquet/*.parquet")  # whole, in the parts of version 0.1.0, or in today's
    files = [str(path) for pattern in patterns for path in folder.glob(table.name + pattern)]
    (row,) = published.query(
        f"""
        with before as (
            select {keys}, {table.value} as was from read_parquet($1, hive_partitioning = false) where {table.where}
        ), after as (
            select {keys}, {table.value} as now from "{published_tables(study.kind, True)[table.name].model}"
            where study = $2
        )
        select count(*) as compared, count(*) filter (where was is distinct from now) as changed
        from before inner join after using ({keys})
        """,
        [files, study.name],
    )
    return row["compared"], row["changed"]
