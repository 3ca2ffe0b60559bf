"""A site's tables and pages, made again from its raw files by the steps that publish them."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.assemble import write_derived
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.findings import unlogged_findings
from litmus_pipeline.publishing.manifest import LOG, Manifest, libraries
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.writing import logged_writing
from litmus_pipeline.verifying import comparing, rebuilding, records
from litmus_pipeline.verifying.withheld import taken_on_trust
from litmus_pipeline.warehouse import building, database


def steps(archive: Archive, found: Mapping[str, str], manifest: Manifest) -> Iterator[str]:
    records.check(archive)
    yield "Records: every configuration, plan and record is well formed, and they are as many as logged."
    with tempfile.TemporaryDirectory(prefix="litmus-verify-") as scratch:
        rebuilt = rebuilding.rebuild(archive, Path(scratch))
        yield f"Findings: the log and the recomputation agree on the {rebuilt.findings:,} that stand."
        comparison = comparing.Comparison(archive.root.parent, found, rebuilt.site, manifest)
        comparison.require(tables=True)
        yield f"Tables: all {rebuilt.tables:,} equal a recomputation from the raw files, in every format."
        comparison.require(tables=False)
        yield f"Pages: all {sum(name.endswith('.html') for name in found):,} equal the recomputed ones."
    if own := logged_writing(archive).files:
        yield f"Taken on trust: what the lab's own files show. All {len(own):,} are as logged."
    if manifest.libraries.get("duckdb") != libraries()["duckdb"]:
        yield "Note: another version of DuckDB wrote the Parquet files, so their rows were compared, not their bytes."
    for study in rebuilt.with_programs:
        yield f"Taken on trust: the verdicts of {study} were recounted, but cannot be rerun: its tests are private."
    yield from rebuilt.on_trust


class RebuiltSite(NamedTuple):
    site: Path  # without `raw` and the manifest
    tables: int
    findings: int
    with_programs: list[str]  # the studies whose verdicts come from running code
    on_trust: list[str]  # what the raw files cannot prove, a line each


def rebuild(archive: Archive, scratch: Path) -> RebuiltSite:
    cache, site = scratch / "cache", scratch / "site"
    store = RunStore(archive, cache, logged_studies(archive))

    def each_run(work: Callable[[Run], object]) -> None:
        jobs = [partial(_blaming(f"raw/runs/{run.id}")(work), run) for run in archive.runs.values()]
        on_two_cores(jobs, calls=archive.planned_calls(archive.runs.values()))

    with _blaming("raw"):
        each_run(store.parse)
        on_trust = list(taken_on_trust(store))
        each_run(store.score)
        building.load(store)
        building.update(store)
        with database.reader(cache) as connection:
            published = Published(store, connection)
            _check_findings(published)
            site.mkdir()
            write_derived(published, BuildCache(cache, None, site))
            standing = sum(not logged.finding.withdrawn for logged in published.findings)
    with_programs = [name for name, study in store.studies.items() if kind_named(study.kind).has_programs]
    return RebuiltSite(site, len(published.files), standing, with_programs, on_trust)


@contextmanager
def _blaming(subject: str) -> Iterator[None]:
    try:
        yield
    except (CheckFailed, OSError):
        raise
    except Exception as error:  # well-formed files can still hold what no lab writes, such as a match with one side
        raise CheckFailed(f"{subject}: no site can be built from this ({type(error).__name__}: {error}).") from error


def _check_findings(published: Published) -> None:
    for finding in unlogged_findings(published):
        told = f"“{finding.title}” ({finding.study}, {finding.day})"
        if finding.withdrawn:
            raise CheckFailed(f"{LOG}: it reports {told}, but the raw files do not bear that out.")
        raise CheckFailed(f"{LOG}: the raw files show {told}, but the log does not report it.")
