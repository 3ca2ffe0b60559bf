"""Rounds of asking.

Calls are made on an event loop in a thread of its own, so the caller may already be running one. The caller's thread
meanwhile does what would hold the calls up: syncing files, showing progress and sealing.
"""

import asyncio
import gc
import resource
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from typing import Self

import uvloop

from litmus_pipeline.collecting.executor.budget import NOTHING_ASIDE, Budget, BudgetReserve, check_cap
from litmus_pipeline.collecting.executor.canaries import Canaries, canary_for
from litmus_pipeline.collecting.executor.control import Control
from litmus_pipeline.collecting.executor.recorder import CallRecorder
from litmus_pipeline.collecting.executor.report import Report, Watcher
from litmus_pipeline.collecting.executor.workers import RouteWorkers
from litmus_pipeline.common.terminal import say
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Ask

SYNC_S = 0.1
OPEN_FILES = 10_240  # the most that macOS grants
STOPPING = "Stopping once the calls in flight have finished. Press Ctrl-C again to abandon them."


class Executor:
    """`max_usd` caps this executor's spend; executors that name the same `shared_cap` share that cap.

    Given a `budget`, it spends from that one, and leaves it open.
    """

    def __init__(
        self,
        lab: Lab,
        *,
        max_usd: float | None = None,
        watcher: Watcher | None = None,
        shared_cap: str = "",
        budget: Budget | None = None,
    ) -> None:
        self._lab = lab
        self._max_usd = max_usd
        self._watcher = watcher
        self._control = Control()
        self.budget = budget or Budget(lab, max_usd, shared_cap)
        self._recorder = CallRecorder(lab, self._control)
        self._canaries = Canaries(lab)
        self._workers: dict[str, RouteWorkers] = {}
        self._interrupts = 0
        self._asking_s = 0.0
        self._in_round = False
        self._exits = ExitStack()
        if budget is None:
            self._exits.callback(self.budget.close)

    def __enter__(self) -> Self:
        _allow_open_files()
        self._loop = self._exits.enter_context(_background_loop())
        self._exits.callback(lambda: asyncio.run_coroutine_threadsafe(self._close_routes(), self._loop).result())
        return self

    def __exit__(self, *error: object) -> None:
        self._exits.close()

    @property
    def interrupted(self) -> bool:
        return self._interrupts > 0

    @property
    def report(self) -> Report:
        """The totals of every round so far."""
        routes = list(self._workers.values())
        own = Report(
            unsent=sum(len(workers.unsettled) for workers in routes),
            asking_s=self._asking_s,
            stops=self._control.messages,
            notes=[] if self._in_round else self.budget.notes() + self._recorder.notes() + self._canaries.notes(),
            paused=[model for workers in routes for model in workers.paused()],
            budget_reached=self.budget.reached,
            interrupted=self.interrupted,
        )
        return sum((workers.report for workers in routes), own)

    def interrupt(self) -> None:
        """Start no more calls. The second time, abandon those in flight too. Any thread may call this."""
        self._interrupts += 1
        self._control.stop("the run was interrupted", "The run was interrupted. Run again to finish it.")

    def run(self, asks: Sequence[Ask], aside: BudgetReserve = NOTHING_ASIDE) -> None:
        """Make the calls, and return once their records are sealed.

        They leave `aside` of the lab's caps unspent, for studies whose day cannot come back.
        """
        if not asks:
            return
        check_cap(self._lab, asks, self._max_usd)
        self.budget.leave(aside)
        by_route = defaultdict[str, list[Ask]](list)
        for ask in asks:
            by_route[ask.slot.route].append(ask)
        work = {self._workers_of(route): its_asks for route, its_asks in by_route.items()}
        for workers, its_asks in work.items():
            workers.unsettled.update(ask.slot for ask in its_asks)
        started = time.monotonic()
        self._in_round = True
        try:
            runs = dict.fromkeys(ask.slot.run for ask in asks)
            with signals_to(self.interrupt), _frozen_heap(), self._recorder.writing(runs):
                self._supervise(asyncio.run_coroutine_threadsafe(self._ask(work), self._loop))
        finally:
            self._in_round = False
            self._asking_s += time.monotonic() - started
        self._show()

    def answers_canary(self, like: Ask) -> bool:
        """Whether the model replies now to a one-line call with the same settings as this ask."""
        workers = self._workers_of(like.slot.route)
        before = workers.replied_at
        self.run([self._canaries.plan(canary_for(like))])
        return workers.replied_at > before

    def _workers_of(self, route: str) -> RouteWorkers:
        if route not in self._workers:
            self._workers[route] = RouteWorkers(
                self._lab, route, self._control, self.budget, self._recorder, self._canaries
            )
        return self._workers[route]

    async def _ask(self, work: dict[RouteWorkers, list[Ask]]) -> None:
        tasks = [asyncio.create_task(workers.run(asks)) for workers, asks in work.items()]
        pending = set(tasks)
        while pending and self._interrupts < 2:
            _, pending = await asyncio.wait(pending, timeout=SYNC_S)
        for task in pending:
            task.cancel()
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(result, Exception):
                raise result

    def _supervise(self, asking: Future[None]) -> None:
        told = self.interrupted
        try:
            while not asking.done():
                self._show()
                wait([asking], timeout=SYNC_S)
                with self._recorder.guard():
                    self._recorder.sync()
                if self.interrupted and not told:
                    told = True
                    say(STOPPING)
        except BaseException:
            # Segments must not be sealed while calls can still write to them.
            self.interrupt()
            wait([asking])
            raise
        asking.result()

    def _show(self) -> None:
        if self._watcher:
            self._watcher(self.report)

    async def _close_routes(self) -> None:
        await asyncio.gather(*(workers.close() for workers in self._workers.values()))


def _allow_open_files() -> None:
    """A shell's limit can be 256, and a connection that it refused would be recorded as the provider's fault."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))


@contextmanager
def signals_to(interrupt: Callable[[], None]) -> Iterator[None]:
    """Taken anew for each round, because Dagster puts in a handler of its own around every step."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if (earlier := signal.getsignal(number)) is not None:
                    stack.callback(signal.signal, number, earlier)
                    signal.signal(number, lambda *details: interrupt())
        yield


@contextmanager
def _frozen_heap() -> Iterator[None]:
    """With Dagster loaded, a full garbage collection would hold every call up for a fifth of a second."""
    was_frozen = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()


@contextmanager
def _background_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """An event loop that outlasts each round, so that connections stay open and local models loaded."""
    loop = uvloop.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="litmus-asking", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
