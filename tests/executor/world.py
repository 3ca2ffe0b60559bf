"""A lab with no studies, whose asks go straight to the executor."""

import sys
import threading
import time
from collections import Counter
from datetime import date
from pathlib import Path

from litmus_pipeline.collecting.executor import Executor
from litmus_pipeline.collecting.executor.canaries import PROMPT as CANARY
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.types import Ask, Message, Slot
from tests.support.provider import Response

COLLECT = (sys.executable, str(Path(__file__).with_name("collect_once.py")))
RUN = "study-2030-01-01-1"
# With `max_tokens=100`, an ask reserves $0.002.
PRICE = {"input": 0, "output": 20}


def lab_at(root, url, *, route=None, model=None, clock=utc_now, **settings):
    """Models `alpha` and `beta` share route `main`; `gamma` is on `other`, at the same address."""
    route = {"api": "openai", "base_url": url, **(route or {})}
    models = {"alpha": "main", "beta": "main", "gamma": "other"}
    settings["routes"] = {"main": route, "other": route}
    settings["models"] = {name: {"route": on, **(model or {})} for name, on in models.items()}
    return Lab(root, LabSettings.model_validate(settings), clock=clock)


def asks(items, model="alpha", run=RUN, **settings):
    route = "other" if model == "gamma" else "main"
    return [
        Ask(
            slot=Slot("study", run, "answer", f"q{number}", model, route),
            day=date(2030, 1, 1),
            messages=[Message("user", f"q{number}")],
            **settings,
        )
        for number in (range(items) if isinstance(items, int) else items)
    ]


def run(lab, asks, **options):
    with Executor(lab, **options) as executor:
        executor.run(asks)
        return executor.report


def records(lab):
    """Those of the studies' asks."""
    return [record for record in _all_records(lab) if record.slot.role != "probe"]


def canaries(lab):
    return [record for record in _all_records(lab) if record.slot.role == "probe"]


def _all_records(lab):
    archive = lab.archive
    archive.refresh()
    return [record for sealed in archive.segments.values() for each in sealed for record in archive.originals(each)]


def outcomes(lab):
    return Counter(record.outcome for record in records(lab))


def question(request):
    return request["messages"][-1]["content"]


def failure(status, message="failed", code=None, **headers):
    body = {"error": {"message": message, "code": code or status}}
    return Response(status, body, {name.replace("_", "-"): value for name, value in headers.items()})


def in_turn(*responses):
    """Each question gets these responses one after another, and then the last again. A canary is answered."""
    seen = Counter()

    def respond(request):
        if question(request) == CANARY:
            return "OK"
        key = request["model"], question(request)
        seen[key] += 1
        return responses[min(seen[key], len(responses)) - 1]

    return respond


class Gate:
    """Answers the first `passes` requests, and holds the others until it is opened."""

    def __init__(self, passes=0):
        self.passes = passes
        self.held = []
        self._lock = threading.Lock()
        self._open = threading.Event()

    def __call__(self, request):
        with self._lock:
            self.passes -= 1
            holds = self.passes < 0 and not self._open.is_set()
            if holds:
                self.held.append(request)
        if holds:
            self._open.wait(120)
        return "YES"

    def holding(self, calls):
        until(lambda: len(self.held) >= calls)

    def open(self):
        self._open.set()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "what the test waited for never happened"
        time.sleep(0.01)


def ticks_pass(shown):
    """Wait until the watcher has been shown two more reports, so that a call that was free to start has started."""
    ticks = len(shown)
    until(lambda: len(shown) > ticks + 1)
