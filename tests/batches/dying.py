"""A run that kills itself. It imports little, since every step of the trial starts it anew."""

import os
import signal
import sys
from itertools import count

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.lab.loading import open_lab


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

    def profile(frame, event, _):
        is_request = frame.f_code.co_name == "_request" and "batching" in frame.f_code.co_filename
        if is_request and event in ("call", "return"):
            take_step()

    lab = open_lab(root, clock)
    sys.addaudithook(audit)
    sys.setprofile(profile)
    collect(lab)
