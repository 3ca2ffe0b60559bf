"""Whether a lab could have written what a site's raw files hold."""

import io
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import msgspec
from pydantic import ValidationError

from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.config.lab import Profile
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.snapshots import LAB, logged_study
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, Run, Sealed
from litmus_pipeline.record.packing import published_name, unpack
from litmus_pipeline.record.types import FORMAT, Record, Slot
from litmus_pipeline.routes import api_named

T = TypeVar("T")


def check(archive: Archive) -> None:
    for configured in archive.log.events(Configured):
        _check_config(archive, configured)
    jobs = []
    for run in archive.runs.values():
        jobs.append(partial(_check_plans, archive, run))
        jobs += (partial(_check_segment, archive, sealed) for sealed in archive.segments[run.id])
    on_two_cores(jobs, calls=archive.planned_calls(archive.runs.values()))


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
        for line, slot in _lines(archive, plan.file, Slot):
            if (slot.study, slot.run) != (run.study, run.id) or slot in planned:
                raise _fault(plan.file, line, "this slot belongs to another run, or is planned twice.")
            planned.add(slot)
        _same_count(plan.file, "slots", len(planned) - before, plan.slots)


def _check_segment(archive: Archive, sealed: Sealed) -> None:
    records = settled = 0
    for records, record in _lines(archive, sealed.file, Record):
        if record.format > FORMAT:
            cause = f"format {record.format} is newer than this Litmus reads. Upgrade Litmus."
            raise _fault(sealed.file, records, cause)
        try:
            api_named(record.api)
        except KeyError:
            raise _fault(sealed.file, records, f"this Litmus knows no API {record.api!r}.") from None
        if record.outcome != "unsent" and not record.attempts:
            raise _fault(sealed.file, records, "this call is settled, but has no attempt.")
        settled += record.outcome != "unsent"
    _same_count(sealed.file, "records", records, sealed.records)
    _same_count(sealed.file, "replies and errors", settled, sealed.settled)


def _lines(archive: Archive, file: str, line_type: type[T]) -> Iterator[tuple[int, T]]:
    decoder = msgspec.json.Decoder(line_type)
    for number, line in enumerate(io.BytesIO(unpack(archive.root / file)), start=1):
        try:
            yield number, decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise _fault(file, number, f"this is not a {line_type.__name__.lower()} ({error}).") from None


def _fault(file: str, line: int, cause: str) -> CheckFailed:
    return CheckFailed(f"raw/{published_name(file)}:{line}: {cause}")


def _same_count(file: str, things: str, found: int, logged: int) -> None:
    if found != logged:
        raise CheckFailed(f"raw/{published_name(file)}: this file has {found:,} {things}, but the log says {logged:,}.")
