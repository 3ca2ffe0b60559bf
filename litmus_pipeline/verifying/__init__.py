"""Prove a site from its own files. They are untrusted: nothing in them is run, and nothing is written among them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.assemble import libraries
from litmus_pipeline.publishing.manifest import Manifest, read_manifest
from litmus_pipeline.verifying import comparing, listing, originals, raw, rebuilding
from litmus_pipeline.verifying.since import changes_since, checked_head


def verify_site(site: Path, *, since: str | None = None, lab: Path | None = None) -> Iterator[str]:
    """Yields what has been proved, a line at a time, and raises `CheckFailed` at the first fault."""
    since = None if since is None else checked_head(since)
    found = listing.fingerprints(site)
    manifest = read_manifest(site)
    if manifest.litmus != VERSION:
        yield f"This site was built by Litmus {manifest.litmus}, and this is Litmus {VERSION}."

    archive = raw.checked_archive(site, found, manifest)
    yield f"Log: {len(archive.log.entries):,} entries in an unbroken chain. Its head is {archive.log.head}"
    records = sum(sealed.records for segments in archive.segments.values() for sealed in segments)
    yield f"Raw files: all as logged, with {records:,} records in {len(archive.runs):,} runs."
    if since:
        yield from changes_since(archive, since)
    if lab:
        yield f"Originals: all {originals.check(archive, lab):,} are as sealed, and redact to the published copies."

    with tempfile.TemporaryDirectory(prefix="litmus-verify-") as scratch:
        try:
            rebuilt = rebuilding.rebuild(archive, Path(scratch))
            comparing.compare(site, found, rebuilt.site, manifest)
        except CheckFailed as error:
            raise CheckFailed(f"{error}{_other_versions(manifest)}") from None
    yield f"Tables: all {rebuilt.tables:,} equal a recomputation from the raw files, as CSV, JSON and Parquet."
    yield f"Pages: all {sum(name.endswith('.html') for name in found):,} equal the recomputed ones."
    yield f"Findings: the log and the recomputation agree on the {rebuilt.findings:,} that stand."
    # Last, because a recomputation can name the row where a fingerprint only names the file.
    listing.check_manifest(found, manifest)
    yield f"Fingerprints: all {len(found):,} files are as the manifest lists them, and there is no other."
    if manifest.libraries.get("duckdb") != libraries()["duckdb"]:
        yield "Note: another version of DuckDB wrote the Parquet files, so their rows were compared, not their bytes."
    for study in rebuilt.with_programs:
        yield f"Note: the verdicts of {study} were recounted, but cannot be rerun: its tests are not published."


def _other_versions(manifest: Manifest) -> str:
    built = {**manifest.libraries, "litmus-pipeline": manifest.litmus}
    installed = {"litmus-pipeline": VERSION, **libraries()}
    pins = " ".join(f"{name}=={built[name]}" for name, own in installed.items() if built.get(name, own) != own)
    if not pins:
        return ""
    return f"\nOther versions built this site, which may be the cause. Run `pip install {pins}` and verify again."
