"""Prove a site from its own files. They are untrusted: nothing in them is run, and nothing is written among them.

The files and the chain come first, and need none of the libraries that are slow to import.
"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.manifest import FORMAT, Manifest, libraries, read_manifest
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.study_archive import StudyArchive
from litmus_pipeline.verifying import chain, listing, raw, timestamps
from litmus_pipeline.verifying.since import changes_since, checked_head, entries_up_to


class NotRecomputed(Exception):
    """The files and the chain are proved, but the tables and pages need the version that built them. Exit status 3."""

    def __init__(self, manifest: Manifest, difference: str = "") -> None:
        own = f"\nThis version gives other results, which the versions alone may explain. First: {difference}"
        super().__init__(
            f"The files and the chain are proved. Litmus {manifest.litmus} recomputes this site's tables and pages. "
            f"{_to_install(manifest)}{own if difference else ''}"
        )


def verify_site(
    site: Path, *, since: str | None = None, lab: Path | None = None, roots: Sequence[Path] = ()
) -> Iterator[str]:
    """Yields what has been proved, a line at a time, and raises `CheckFailed` at the first fault."""
    since = None if since is None else checked_head(since)
    found = listing.fingerprints(site)
    manifest = read_manifest(site, any_format=True)
    with tempfile.TemporaryDirectory(prefix="litmus-verify-") as copy:
        if converted := listing.with_line_ends_restored(site, found, manifest, Path(copy)):
            yield f"Note: {converted:,} files had Windows line ends, as git gives them. They are read as published."
        yield from _steps(Path(copy) if converted else site, found, manifest, since, lab, roots)


def _steps(
    site: Path, found: dict[str, str], manifest: Manifest, since: str | None, lab: Path | None, roots: Sequence[Path]
) -> Iterator[str]:
    if manifest.study:
        yield f"This is a release of study {manifest.study}."
    if is_foreign := _is_foreign(manifest):
        yield f"This site was built by Litmus {manifest.litmus}, and this is Litmus {VERSION}."
    heads = chain.checked_heads(site, found, manifest)
    yield f"Log: {len(heads):,} entries in {'a' if manifest.study else 'an unbroken'} chain. Its head is {heads[-1]}"
    if archive := _archive(site, manifest):
        if gaps := archive.log.gaps:
            yield (
                f"Taken on trust: the chain where entries, {len(gaps):,} in all, are omitted as other studies'. "
                f"The head vouches only for what follows line {gaps[-1] + 1:,}. The lab's site has the whole log."
            )
        yield from timestamps.check_tokens(archive.log, roots)
        raw.check_files(archive, found, manifest)
        records = sum(sealed.records for segments in archive.segments.values() for sealed in segments)
        runs = "1 run" if len(archive.runs) == 1 else f"{len(archive.runs):,} runs"
        yield f"Raw files: all as logged, with {records:,} records in {runs}."
    if not (fault := listing.fault_in(found, manifest)):
        yield f"Fingerprints: all {len(found):,} files are as the manifest lists them, and there is no other."
    elif is_foreign:
        raise CheckFailed(fault)
    else:
        yield f"Fault: {fault}"
    if not archive:
        if since:
            yield f"Since that head: its {entries_up_to(heads, since):,} entries stand."
        yield "Note: this version cannot read the entries, so the raw files were checked against the manifest alone."
        raise NotRecomputed(manifest)
    if since:
        yield from changes_since(archive, since)
    yield from _recomputed(archive, found, manifest, lab)
    if fault:  # raised last, because a recomputation can name the row where a fingerprint only names the file
        raise CheckFailed(fault)


def _is_foreign(manifest: Manifest) -> bool:
    return manifest.litmus != VERSION or manifest.format < FORMAT


def _archive(site: Path, manifest: Manifest) -> Archive | None:
    """None if a later version of Litmus wrote what this one cannot read."""
    try:
        if manifest.format > FORMAT:
            read_manifest(site)
        return StudyArchive(site / "raw", site / "raw", manifest.study) if manifest.study else Archive.of_site(site)
    except CheckFailed as error:
        if manifest.litmus != VERSION:
            return None
        raise CheckFailed(str(error).removesuffix(" Restore the log from a backup.")) from None


def _recomputed(archive: Archive, found: dict[str, str], manifest: Manifest, lab: Path | None) -> Iterator[str]:
    is_foreign = _is_foreign(manifest)
    if lab:
        from litmus_pipeline.verifying import originals

        yield f"Originals: all {originals.check(archive, lab):,} are as sealed, and redact to the published copies."
    if is_foreign and manifest.format != FORMAT:
        raise NotRecomputed(manifest)
    yield "Recomputing the tables and pages from the raw files. This takes longer."
    from litmus_pipeline.verifying import rebuilding

    try:
        yield from rebuilding.steps(archive, found, manifest)
    except CheckFailed as error:
        if is_foreign:
            raise NotRecomputed(manifest, str(error)) from None
        if to_install := _to_install(manifest):
            raise CheckFailed(
                f"{error}\nOther versions built this site, which may be the cause. {to_install}"
            ) from None
        raise


def _to_install(manifest: Manifest) -> str:
    built = manifest.libraries
    pins = " ".join(f"{name}=={built[name]}" for name, own in libraries().items() if built.get(name, own) != own)
    steps = [f"Install version {manifest.litmus} of Litmus from its repository."] * (manifest.litmus != VERSION)
    steps += [f"Run `pip install {pins}`."] * bool(pins)
    return " ".join([*steps, "Then verify again."]) if steps else ""
