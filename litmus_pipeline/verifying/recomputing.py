"""The slow steps of verifying: read every record, build the site again, and compare."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from litmus_pipeline.publishing.manifest import Manifest, libraries
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.writing import logged_writing
from litmus_pipeline.verifying import comparing, rebuilding, records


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
