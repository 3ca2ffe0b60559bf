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
    with tempfile.TemporaryDirectory(prefix="litmus-verify-") as copy:
        if converted := listing.with_line_ends_restored(site, found, manifest, Path(copy)):
            yield f"Note: {converted:,} files had Windows line ends, as git gives them. They are read as published."
        yield from _steps(Path(copy) if converted else site, found, manifest, since, lab)


def _steps(site: Path, found: dict[str, str], manifest: Manifest, since: str | None, lab: Path | None) -> Iterator[str]:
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
    built = manifest.libraries
    pins = " ".join(f"{name}=={built[name]}" for name, own in libraries().items() if built.get(name, own) != own)
    steps = [f"Install version {manifest.litmus} of Litmus from its repository."] * (manifest.litmus != VERSION)
    steps += [f"Run `pip install {pins}`."] * bool(pins)
    if not steps:
        return ""
    return f"\nOther versions built this site, which may be the cause. {' '.join(steps)} Then verify again."
