"""The process that `background` starts. It runs the jobs, with a collector that stands for its parent's."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from threading import Thread

from litmus_pipeline.checks import expectations
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import BadInput, CheckFailed, Interrupted
from litmus_pipeline.kinds import KIND_NAMES, kind_named, source_fingerprint
from litmus_pipeline.lab.loading import open_settings
from litmus_pipeline.orchestration.background import Answer, Ending, Opening, Request
from litmus_pipeline.record.events import Cadence

_LOADED_LATE = ("scipy.special", "pyarrow.dataset", "pyarrow.compute", "pyarrow.pandas_compat")


class ParentsCollector:
    def __init__(self, pipe: Connection) -> None:
        opening: Opening = pipe.recv()
        self.lab, self.day, self.order = open_settings(opening.root), opening.day, opening.order
        self.report = Report()
        self._pipe, self._has_weekly = pipe, opening.has_weekly

    def has_due(self, cadence: Cadence) -> bool:
        return cadence == "daily" or self._has_weekly

    def ask(self, cadence: Cadence) -> None:
        self._call(Request("ask", cadence))

    def review(self, days: Sequence[date] | None) -> None:
        self._call(Request("review", days and tuple(days)))

    def execute(self, days: Sequence[date] | None) -> None:
        self._call(Request("execute", days and tuple(days)))

    def _call(self, request: Request) -> None:
        try:
            self._pipe.send(request)
            _load_ahead()
            answer: Answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise Interrupted from None
        self.report = answer.report
        self.lab.archive.refresh()
        if answer.error:
            raise answer.error


@cache
def _load_ahead() -> None:
    """Import, while the first asks are out, what the later steps would import on first use."""
    for name in _LOADED_LATE:
        import_module(name)
    for name in KIND_NAMES:
        kind_named(name).pages  # noqa: B018
    source_fingerprint()


def _run(pipe: Connection) -> Ending:
    try:
        collector = ParentsCollector(pipe)
        with collector.lab.as_worker():
            from litmus_pipeline.orchestration import pipeline

            with pipeline.opened(collector) as jobs:
                gc.freeze()
                gc.enable()
                jobs.run()
                return Ending(jobs.warnings, None)
    except (BadInput, CheckFailed, OSError) as error:
        return Ending([], error)
    except Exception:  # not every error can be pickled
        return Ending([], RuntimeError(traceback.format_exc()))


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    gc.disable()
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    Thread(target=_end_with_parent, daemon=True).start()
    expectations.start()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        pipe = Connection(int(sys.argv[1]))
        pipe.send(_run(pipe))
    gc.freeze()


if __name__ == "__main__":
    main()
