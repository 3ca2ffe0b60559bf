"""The batches that a provider may be working on. None of this is logged or published: it holds account details.

`batches/NAME.json` is written before a batch is sent, and moves to `batches/closed/` once its records are sealed.
Until then `batches/NAME.jsonl` lists its asks. Only the holder of the lab's lock writes here.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from litmus_pipeline.common.files import sha256, sync_folder, write_whole
from litmus_pipeline.config.models import Price
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.types import Ask, Record, Slot

T = TypeVar("T")
FOLDER = "batches"


class Batch(Struct, kw_only=True, omit_defaults=True):
    """Asks of one run to one model, with all that it takes to collect them after the lab's settings have changed."""

    name: str  # Litmus's own: the batch's label, and the start of each of its asks' ids
    study: str
    run: str
    model: str
    route: str
    api: str
    base_url: str | None = None
    key_env: str | None = None
    key_check: str = ""  # tells whether a key is the one with which it was sent
    reviews: bool = False  # its asks are votes or second readings
    asks: int
    sent_at: datetime
    reserved: int = 0  # in picodollars
    price: dict[str, float | None] | None = None  # a `Price`, with the discount
    segments_before: int = 0  # how many its run had; its own records are in later ones
    id: str = ""  # the provider's; empty until it has been heard
    not_ours: list[str] = []  # while there is no id: listed batches that are known to be others
    listed_until: float = 0.0  # when the newest of the batches before it was made, by the provider's clock
    missing_since: datetime | None = None  # when it, or some of its results, first failed to show
    state: str = "sending"  # at the last look
    trouble: str = ""  # what the user must settle

    @property
    def day(self) -> date:
        return self.sent_at.astimezone(UTC).date()

    @property
    def batch_price(self) -> Price | None:
        return Price.model_validate(self.price) if self.price else None


class BatchEntry(Struct):
    """One ask of a batch."""

    ask: Ask
    blank: Record  # its record, less the result
    reserved: int  # in picodollars


class _Slotted(Struct, gc=False):
    slot: Slot


class _SlotOfEntry(Struct, gc=False):
    blank: _Slotted


def open_batches(archive: Archive) -> list[Batch]:
    """The oldest first. It may be called without the lab's lock."""
    return sorted(_read_all(archive.root / FOLDER), key=lambda batch: (batch.sent_at, batch.name))


def closed_batches(archive: Archive) -> list[Batch]:
    return list(_read_all(archive.root / FOLDER / "closed"))


def waiting_slots(archive: Archive, *runs: str) -> set[Slot]:
    """The planned slots of these runs that are in open batches. They count as asked, and nothing else may ask them."""
    own = (batch for batch in open_batches(archive) if batch.run in runs)
    return {slot for batch in own for slot in slots_of(archive, batch)}


def begin(archive: Archive, batch: Batch, entries: Sequence[BatchEntry]) -> None:
    """Make the intent survive a power cut. The batch may be sent once this returns."""
    write_whole(_asks_file(archive, batch), msgspec.json.Encoder().encode_lines(entries))
    sync_folder(archive.root)
    save(archive, batch)


def save(archive: Archive, batch: Batch) -> None:
    write_whole(_file(archive, batch), msgspec.json.encode(batch))


def entries_of(archive: Archive, batch: Batch) -> list[BatchEntry]:
    return _asks(archive, batch, BatchEntry)


def slots_of(archive: Archive, batch: Batch) -> list[Slot]:
    return [entry.blank.slot for entry in _asks(archive, batch, _SlotOfEntry)]


def keep_strays(archive: Archive, batch: Batch, data: bytes) -> Path:
    """Keep results that belong to no ask. They may have been paid for."""
    write_whole(path := archive.root / FOLDER / "closed" / f"{batch.name}-strays-{sha256(data)[:8]}.jsonl", data)
    return path


def close(archive: Archive, batch: Batch) -> None:
    """Free the batch's slots and its reservation."""
    save(archive, batch)
    (closed := archive.root / FOLDER / "closed").mkdir(exist_ok=True)
    _file(archive, batch).replace(closed / f"{batch.name}.json")
    sync_folder(closed)
    sync_folder(closed.parent)
    _asks_file(archive, batch).unlink()


def clear_leftovers(archive: Archive) -> None:
    """Remove the lists of asks that a kill left without a batch: one never sent, or one already closed."""
    for path in archive.root.glob(f"{FOLDER}/*.jsonl"):
        if not path.with_suffix(".json").exists():
            path.unlink()


def damaged_files(archive: Archive) -> Iterator[Path]:
    """The files of batches that cannot be read whole."""
    for path in sorted((archive.root / FOLDER).rglob("*.json")):
        if not (found := _lines(path, Batch)):
            yield path
        elif (
            path.parent.name == FOLDER
            and len(_lines(asks := _asks_file(archive, found[0]), BatchEntry)) != found[0].asks
        ):
            yield asks


def copy_lost(backup: Archive, archive: Archive) -> list[Path]:
    """Put back the files of a backup's batches that the lab has lost, and return them. The logs must not have parted.

    A batch that either side has closed stays closed, so that it is not collected twice.
    """
    lost = [path.relative_to(backup.root) for path in sorted((backup.root / FOLDER).glob("closed/*"))]
    lost = [name for name in lost if not (archive.root / name).is_file() or _is_damaged(archive.root / name)]
    for batch in open_batches(backup):
        if not (archive.root / FOLDER / "closed" / f"{batch.name}.json").is_file():
            if len(_lines(asks := _asks_file(archive, batch), BatchEntry)) != batch.asks:
                lost.append(asks.relative_to(archive.root))
            if _is_damaged(path := _file(archive, batch)):
                lost.append(path.relative_to(archive.root))
    for name in lost:
        write_whole(archive.root / name, (backup.root / name).read_bytes())
    for batch in closed_batches(backup):
        _file(archive, batch).unlink(missing_ok=True)
    return [archive.root / name for name in lost]


def _is_damaged(path: Path) -> bool:
    return path.suffix == ".json" and not _lines(path, Batch)


def _lines(path: Path, line_type: type[T]) -> list[T]:
    """Nothing, if the file is missing or damaged."""
    try:
        return msgspec.json.Decoder(line_type).decode_lines(path.read_bytes())
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return []


def _read_all(folder: Path) -> Iterator[Batch]:
    for path in folder.glob("*.json"):
        try:
            yield msgspec.json.decode(path.read_bytes(), type=Batch)
        except FileNotFoundError:  # another process has just closed it
            continue
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise _damaged(path) from None


def _asks(archive: Archive, batch: Batch, line_type: type[T]) -> list[T]:
    lines = _lines(path := _asks_file(archive, batch), line_type)
    if len(lines) != batch.asks and _file(archive, batch).exists():
        raise _damaged(path)
    return lines


def _damaged(path: Path) -> CheckFailed:
    return CheckFailed(f"{Where(path)}: this file of a batch is missing or damaged. Restore it from a backup.")


def _file(archive: Archive, batch: Batch) -> Path:
    return archive.root / FOLDER / f"{batch.name}.json"


def _asks_file(archive: Archive, batch: Batch) -> Path:
    return archive.root / FOLDER / f"{batch.name}.jsonl"
