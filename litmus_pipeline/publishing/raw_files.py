"""A site's `raw` folder: the log, and the files that it lists."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import Configured, Planned
from litmus_pipeline.record.log import Log, earlier_part
from litmus_pipeline.record.packing import pack
from litmus_pipeline.record.pictures import NO_COPY
from litmus_pipeline.record.writing import latest_authored

LOG_PART_BYTES = 8 * 1024 * 1024


def write_raw(archive: Archive, cache: BuildCache) -> None:
    """Write each file that the last site lacks. None is a link to the lab's own, which an edit would then reach."""
    for file, (source, digest) in listed_files(archive).items():
        if not cache.reuse(group := f"raw/{file}", digest):
            written = {f"raw/{name}": data for name, data in pack(file, read_checked(source / file, digest))}
            for name, data in written.items():
                (cache.site / name).parent.mkdir(parents=True, exist_ok=True)
                (cache.site / name).write_bytes(data)
            cache.remember(group, digest, written)
    *earlier, latest = _parts(archive.log)
    (path := cache.site / "raw" / archive.log.path.name).write_bytes(latest)
    for number, data in enumerate(earlier, start=1):
        earlier_part(path, number).write_bytes(data)


def listed_files(archive: Archive) -> dict[str, tuple[Path, str]]:
    """By its name in the log: the lab's folder that holds each published file, and its SHA-256."""
    events = (entry.what for entry in archive.log.entries)
    files = {each.file: (archive.root, each.sha256) for each in events if isinstance(each, Configured | Planned)}
    if authored := latest_authored(archive):  # the earlier ones hold words that the lab has taken back
        files[authored.file] = archive.copies, authored.sha256
    copies = (copy for copy in archive.redactions.values() if copy.withheld != NO_COPY)
    return files | {copy.file: (archive.copies, copy.sha256) for copy in copies}


def _parts(log: Log) -> Iterator[bytes]:
    """The log's lines, cut where adding entries moves no cut."""
    lines, size = list[bytes](), 0
    with log.path.open("rb") as file:
        # A crash can leave a torn line after the entries, or the last of them without its line break.
        for line in islice(file, len(log.entries)):
            lines.append(line.removesuffix(b"\n") + b"\n")
            size += len(lines[-1])
            if size > LOG_PART_BYTES and lines[1:]:
                yield b"".join(lines[:-1])
                lines, size = lines[-1:], len(lines[-1])
    yield b"".join(lines)
