"""Whether a lab could have written what a site's raw files hold."""

import io
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from pydantic import ValidationError

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.snapshots import LAB, logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Run
from litmus_pipeline.record.packing import published_name, unpack
from litmus_pipeline.record.types import FORMAT, Record, Slot
from litmus_pipeline.routes import api_named

T = TypeVar("T")


def check(archive: Archive) -> None:
    for configured in archive.log.events(Configured):
        _check_config(archive, configured)
    for run in archive.runs.values():
        _check_plans(archive, run)
        _check_segments(archive, run)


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
    for number, line in enumerate(io.BytesIO(unpack(archive.root / file)), start=1):
        where = f"raw/{published_name(file)}:{number}"
        try:
            yield where, decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CheckFailed(f"{where}: this is not a {line_type.__name__.lower()} ({error}).") from None


def _same_count(file: str, things: str, found: int, logged: int) -> None:
    if found != logged:
        raise CheckFailed(f"raw/{published_name(file)}: this file has {found:,} {things}, but the log says {logged:,}.")
