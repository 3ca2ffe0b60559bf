"""A site's `raw` folder: the log, and the files that it lists."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import Configured, Planned
from litmus_pipeline.record.log import Log, earlier_part
from litmus_pipeline.record.packing import pack
from litmus_pipeline.record.pictures import NO_COPY
from litmus_pipeline.record.writing import latest_authored

LOG_PART_BYTES = 8 * 1024 * 1024


def raw_file_jobs(archive: Archive, cache: BuildCache) -> list[Callable[[], None]]:
    """Take over the files that the last site has. Returns a job to write each other one, and the log.

    None is a link to the lab's own, which an edit would then reach.
    """
    files = listed_files(archive).items()
    lacking = [(file, source, digest) for file, (source, digest) in files if not cache.reuse(f"raw/{file}", digest)]
    return [*(partial(_write_file, cache, *each) for each in lacking), partial(_write_log, archive, cache)]


def _write_file(cache: BuildCache, file: str, source: Path, digest: str) -> None:
    written = {f"raw/{name}": data for name, data in pack(file, read_checked(source / file, digest))}
    for name, data in written.items():
        write_whole(cache.site / name, data, durable=False)
    cache.remember(f"raw/{file}", digest, written)


def _write_log(archive: Archive, cache: BuildCache) -> None:
    *earlier, latest = _parts(archive.log)
    write_whole(path := cache.site / "raw" / archive.log.path.name, latest, durable=False)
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
