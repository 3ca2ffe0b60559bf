"""A run that kills itself."""

import os
import signal
import sys
from itertools import count

import httpx

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab


def run_until(step, root, clock):
    """Die at the given step. A step is the moment before a request, before its answer is read, or before a write."""
    steps = count(1)

    def take_step():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, arguments):
        writes = event in ("os.rename", "os.remove") or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes and str(arguments[0]).startswith(str(root)):
            take_step()

    def request(*arguments, **options):
        take_step()
        response = send(*arguments, **options)
        take_step()
        return response

    lab, send = load_lab(root, clock), httpx.Client.request
    httpx.Client.request = request
    sys.addaudithook(audit)
    collect(lab)
