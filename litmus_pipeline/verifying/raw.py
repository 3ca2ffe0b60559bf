"""A site's `raw` folder against its log."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
from pydantic import ValidationError

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.snapshots import LAB, logged_study
from litmus_pipeline.publishing.assemble import LOG, raw_files
from litmus_pipeline.publishing.manifest import MANIFEST, Manifest
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Run
from litmus_pipeline.record.types import FORMAT, Record, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.verifying.log_rules import check_log

T = TypeVar("T")


def checked_archive(site: Path, found: Mapping[str, str], manifest: Manifest) -> Archive:
    """`found` has the fingerprint of each of the site's files."""
    archive = _chained(site, found)
    check_log(archive.log)
    logged = {f"raw/{file}": digest for file, _, digest in raw_files(archive)}
    for name, digest in logged.items():
        if name not in found:
            raise CheckFailed(f"{name}: the log lists this file, but it is missing.")
        if found[name] != digest:
            raise CheckFailed(f"{name}: this file has changed. Its SHA-256 is {found[name]}, but the log has {digest}.")
    for name in found:
        if name.startswith("raw/") and name != LOG and name not in logged:
            raise CheckFailed(f"{name}: the log does not list this file. It was added, or its entry was removed.")
    if archive.log.head != manifest.head:
        raise CheckFailed(
            f"{LOG}:{len(archive.log.entries)}: the log ends here, at a head other than that of {MANIFEST}. "
            "This line was changed, or lines were added or removed."
        )
    for configured in archive.log.events(Configured):
        _check_config(archive, configured)
    for run in archive.runs.values():
        _check_plans(archive, run)
        _check_segments(archive, run)
    return archive


def _chained(site: Path, found: Mapping[str, str]) -> Archive:
    if LOG not in found:
        raise CheckFailed(f"{LOG}: this file is missing.")
    try:
        archive = Archive.of_site(site)
    except CheckFailed as error:
        raise CheckFailed(str(error).removesuffix(" Restore the log from a backup.")) from None
    # A lab's reader passes over a torn last line. A published log has none.
    lines = (site / LOG).read_bytes().split(b"\n")
    if lines[-1]:
        raise CheckFailed(f"{LOG}:{len(lines)}: this line is cut short.")
    return archive


def _check_config(archive: Archive, event: Configured) -> None:
    try:
        if event.study == LAB:
            Profile.model_validate_json(archive.config(event.sha256))
        elif logged_study(archive, event.sha256).name != event.study:
            raise CheckFailed(f"raw/{event.file}: this is not a configuration of study {event.study!r}.")
    except ValidationError as error:
        first = error.errors()[0]
        raise CheckFailed(f"raw/{event.file}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, ImportError) as error:
        raise CheckFailed(f"raw/{event.file}: this is not a study's configuration ({error}).") from None


def _check_plans(archive: Archive, run: Run) -> None:
    planned: set[Slot] = set()
    for plan in archive.plans[run.id]:
        before = len(planned)
        for where, slot in _lines(archive, plan.file, Slot):
            if (slot.study, slot.run) != (run.study, run.id) or slot in planned:
                raise CheckFailed(f"{where}: this slot belongs to another run, or is planned twice.")
            planned.add(slot)
        _same_count(plan.file, "slots", len(planned) - before, plan.slots)


def _check_segments(archive: Archive, run: Run) -> None:
    for sealed in archive.segments[run.id]:
        records = settled = 0
        for where, record in _lines(archive, sealed.file, Record):
            if record.format > FORMAT:
                raise CheckFailed(f"{where}: format {record.format} is newer than this Litmus reads. Upgrade Litmus.")
            try:
                api_named(record.api)
            except KeyError:
                raise CheckFailed(f"{where}: this Litmus knows no API {record.api!r}.") from None
            if record.outcome != "unsent" and not record.attempts:
                raise CheckFailed(f"{where}: this call is settled, but has no attempt.")
            records += 1
            settled += record.outcome != "unsent"
        _same_count(sealed.file, "records", records, sealed.records)
        _same_count(sealed.file, "replies and errors", settled, sealed.settled)


def _lines(archive: Archive, file: str, line_type: type[T]) -> Iterator[tuple[str, T]]:
    decoder = msgspec.json.Decoder(line_type)
    with (archive.root / file).open("rb") as lines:
        for number, line in enumerate(lines, start=1):
            where = f"raw/{file}:{number}"
            try:
                yield where, decoder.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise CheckFailed(f"{where}: this is not a {line_type.__name__.lower()} ({error}).") from None


def _same_count(file: str, things: str, found: int, logged: int) -> None:
    if found != logged:
        raise CheckFailed(f"raw/{file}: this file has {found:,} {things}, but the log says {logged:,}.")
