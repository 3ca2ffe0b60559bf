"""A worker's part of the asking. However often a share is delivered, it sends only what is still unsettled."""

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from litmus_pipeline.collecting.executor import Executor, Report
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.loading import require_keys
from litmus_pipeline.orchestration.cluster.desk import Desk
from litmus_pipeline.orchestration.cluster.presence import turn
from litmus_pipeline.orchestration.cluster.shares import Share
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.types import Record
from litmus_pipeline.routes.prices import is_free

REPORT_EVERY_S = 0.5
LEAVING = threading.Event()  # set once this worker has been told to stop


class Task(msgspec.Struct):
    share: Share
    max_usd: float | None
    set_aside_usd: float
    logged: int  # how many entries the lab log had when the share was handed out


def hand_out(desk: Desk, name: str, task: Task) -> None:
    write_whole(desk.folder / f"{name}.json", msgspec.json.encode(task))


def report_of(desk: Desk, name: str) -> Report | None:
    try:
        return msgspec.json.decode(_report_path(desk, name).read_bytes(), type=Report)
    except FileNotFoundError:
        return None


def ask_share(desk: Desk, name: str) -> Report:
    with desk.assisting() as lab, turn(desk.folder / f"{name}.lock"):
        task = msgspec.json.decode((desk.folder / f"{name}.json").read_bytes(), type=Task)
        require_keys(lab, [task.share.route])
        records = _left_by_others(desk, lab, task)
        settled = {record.slot for record in records if record.outcome != "unsent"}
        progress = _Progress(desk, name, _sum_up(records))
        with Executor(
            _paced(lab, task.share),
            max_usd=task.max_usd,
            purse=desk.name,
            watcher=lambda report: progress.watch(report, executor),
        ) as executor:
            progress.obey(executor)
            executor.run([ask for ask in task.share.asks if ask.recorded_slot not in settled], task.set_aside_usd)
        return progress.tell(executor.report)


def _left_by_others(desk: Desk, lab: Lab, task: Task) -> list[Record]:
    """The records of the workers that had this share before."""
    archive, slots = lab.archive, {ask.recorded_slot for ask in task.share.asks}
    # In turn, because `recover` passes over a journal that another is still sealing.
    with turn(desk.folder / "recover.lock"):
        segments.recover(archive)
        archive.refresh()
    runs = {slot.run for slot in slots}
    events = (entry.what for entry in archive.log.entries[task.logged :])
    sealed = (event for event in events if isinstance(event, Sealed) and event.run in runs)
    return [record for segment in sealed for record in archive.originals(segment) if record.slot in slots]


def _sum_up(records: Iterable[Record]) -> Report:
    total = Report()
    for record in records:
        paid = not is_free(record.api)
        total += Report(
            replies=int(record.outcome == "reply"),
            errors=int(record.outcome == "error"),
            requests=len(record.attempts),
            spent_usd=paid * (record.cost_usd or 0.0),
            unknown_costs=paid * sum(bool(attempt.fault) for attempt in record.attempts),
        )
    return total


def _paced(lab: Lab, share: Share) -> Lab:
    limits = {"concurrency": share.concurrency, "requests_per_minute": share.requests_per_minute}
    routes = lab.settings.routes | {share.route: lab.settings.routes[share.route].model_copy(update=limits)}
    return replace(lab, settings=lab.settings.model_copy(update={"routes": routes}))


def _report_path(desk: Desk, name: str) -> Path:
    return desk.folder / f"{name}.report"


class _Progress:
    """Reports go to the leader, and interrupts come from it."""

    def __init__(self, desk: Desk, name: str, earlier: Report) -> None:
        self._desk = desk
        self._name = name
        self._earlier = earlier
        self._obeyed = 0
        self._told = time.monotonic()

    def watch(self, report: Report, executor: Executor) -> None:
        self.obey(executor)
        if time.monotonic() - self._told >= REPORT_EVERY_S and not self._obeyed:
            self.tell(report)

    def obey(self, executor: Executor) -> None:
        while self._obeyed < max(self._desk.interrupts(), LEAVING.is_set()):
            self._obeyed += 1
            executor.interrupt()

    def tell(self, report: Report) -> Report:
        total = self._earlier + report
        write_whole(_report_path(self._desk, self._name), msgspec.json.encode(total), durable=False)
        self._told = time.monotonic()
        return total
