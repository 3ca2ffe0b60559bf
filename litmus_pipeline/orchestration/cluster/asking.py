"""A worker's part of the asking. However often a share is delivered, it sends only what is still unsettled."""

import threading
import time
import uuid
from collections.abc import Iterable
from dataclasses import replace

import msgspec

from litmus_pipeline.calls.reading import reply_text
from litmus_pipeline.collecting.executor import Executor, Report, Watcher
from litmus_pipeline.collecting.executor.budget import BudgetReserve
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.kinds.turns import reachable, with_replies
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster.lease import Lease, waiting_for
from litmus_pipeline.orchestration.cluster.shares import Share
from litmus_pipeline.record import segments
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.types import Ask, Call, Record
from litmus_pipeline.routes.prices import is_free
from litmus_pipeline.studies.loading import require_keys

REPORT_EVERY_S = 0.5
LEAVING = threading.Event()  # set once this worker has been told to stop


class AskingTask(msgspec.Struct):
    share: Share
    max_usd: float | None
    aside: BudgetReserve
    logged: int  # how many entries the lab log had when the share was handed out


def hand_out(lease: Lease, task: AskingTask) -> str:
    """Returns the share's name. The asks travel through the lab's folder, so that no prompt reaches Redis."""
    name = f"{task.share.studies[0]}-{uuid.uuid4().hex[:8]}"
    write_whole(lease.folder / f"{name}.json", msgspec.json.encode(task))
    return name


def ask_share(lease: Lease, name: str, show: Watcher = lambda report: None) -> Report:
    with lease.assisting(name) as lab:
        task = msgspec.json.decode((lease.folder / f"{name}.json").read_bytes(), type=AskingTask)
        require_keys(lab, [task.share.route])
        records = _left_by_others(lease, lab, task)
        earlier, obeyed, shown = _sum_up(records), 0, 0.0

        def watch(report: Report) -> None:
            nonlocal obeyed, shown
            while obeyed < max(lease.interrupts(), LEAVING.is_set()):
                obeyed += 1
                executor.interrupt()
            if report.unsent and time.monotonic() - shown >= REPORT_EVERY_S and not obeyed:
                shown = time.monotonic()
                show(earlier + report)

        with Executor(_paced(lab, task.share), max_usd=task.max_usd, shared_cap=lease.name, watcher=watch) as executor:
            watch(Report())
            executor.run(_still_due(task.share.asks, records), task.aside)
        return earlier + executor.report


def _left_by_others(lease: Lease, lab: Lab, task: AskingTask) -> list[Record]:
    """The records of the workers that had this share before."""
    archive, slots = lab.archive, {ask.recorded_slot for ask in task.share.asks}
    # In turn, because `recover` passes over a journal that another is still sealing.
    with waiting_for(lease.folder / "recover.lock"):
        segments.recover(archive)
        archive.refresh()
    runs = {slot.run for slot in slots}
    events = (entry.what for entry in archive.log.entries[task.logged :])
    sealed = (event for event in events if isinstance(event, Sealed) and event.run in runs)
    return [record for segment in sealed for record in archive.originals(segment) if record.slot in slots]


def _still_due(asks: list[Ask], records: Iterable[Record]) -> list[Ask]:
    """The asks that no record settles. A conversation goes on from the replies that it has."""
    settled = {record.slot: record for record in records if record.outcome != "unsent"}
    replies = {
        ask.slot: Call.of(record.slot, ask.day, text=reply_text(record))
        for ask in asks
        if (record := settled.get(ask.recorded_slot)) and record.outcome == "reply"
    }
    return reachable(with_replies(ask, replies) for ask in asks if ask.recorded_slot not in settled)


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
