"""Run the pipeline in a second process, so that Dagster and dbt load while this one waits for providers.

This process keeps the lab's lock, the collector and the terminal. The assets that spend call the collector over a pipe.
"""

import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from litmus_pipeline.collecting.collector import Collector, Order
from litmus_pipeline.collecting.executor.executor import signals_to
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import BadInput, CheckFailed, Interrupted

STOPPING_S = 30  # for Dagster to log that its run was stopped


class Opening(NamedTuple):
    root: Path
    day: date
    order: Order
    has_weekly: bool


class Request(NamedTuple):
    """A call of one of the collector's methods."""

    method: str
    argument: object


class Answer(NamedTuple):
    report: Report
    error: Exception | None


class Ending(NamedTuple):
    warnings: list[str]
    error: Exception | None


def run(collector: Collector) -> list[str]:
    """Do all that is due, and publish. Returns the checks' warnings."""
    with _process() as pipe:
        pipe.send(Opening(collector.lab.root, collector.day, collector.order, collector.has_due("weekly")))
        first = Request("ask", "daily")  # every run begins with this, so it need not wait to be requested
        ahead = {first: _answer(collector, first)}
        while isinstance(message := pipe.recv(), Request):
            pipe.send(ahead.pop(message, None) or _answer(collector, message))
    collector.lab.archive.refresh()
    ending: Ending = message
    if ending.error:
        raise ending.error
    return ending.warnings


def _answer(collector: Collector, request: Request) -> Answer:
    collector.lab.archive.refresh()
    try:
        getattr(collector, request.method)(request.argument)
    except (BadInput, CheckFailed, OSError) as error:
        return Answer(collector.report, error)
    return Answer(collector.report, None)


@contextmanager
def _process() -> Iterator[Connection]:
    """It ends when its standard input closes, and so never outlives this process."""
    near, far = socket.socketpair()
    command = [sys.executable, "-P", "-m", "litmus_pipeline.orchestration.background_main", str(far.fileno())]
    with far:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[far.fileno()], process_group=0)
    with process, signals_to(_interrupt), Connection(near.detach()) as pipe:
        try:
            yield pipe
            process.wait()
        except (EOFError, ConnectionError):
            raise CheckFailed(
                "The pipeline's process stopped before it had finished, perhaps for lack of memory. "
                "Every reply is kept. Run again to publish."
            ) from None
        except BaseException as error:
            process.send_signal(signal.SIGINT)
            pipe.close()
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.wait(STOPPING_S)
            if isinstance(error, KeyboardInterrupt):
                raise Interrupted from None
            raise


def _interrupt() -> None:
    raise KeyboardInterrupt
