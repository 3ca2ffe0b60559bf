"""A worker: dagster-celery's app, with one more task, which asks a share."""

import os
import socket
import uuid
import warnings
from typing import Any

import msgspec
from celery import signals
from celery.exceptions import SecurityWarning
from celery.worker.control import inspect_command
from dagster_celery.app import app

from litmus_pipeline.collecting.executor import Report
from litmus_pipeline.common.terminal import say
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster.asking import LEAVING, ask_share
from litmus_pipeline.orchestration.cluster.lease import Lease
from litmus_pipeline.orchestration.cluster.services import ASK, IDENTIFY, Worker, services_of

# Threads, because asking mostly waits and a process takes seconds to load. Enough that no task ever queues.
THREADS = 256


def _ask(task: Any, lease: list[str], share: str) -> Any:
    def show(report: Report) -> None:
        task.update_state(state="ASKING", meta=msgspec.to_builtins(report))

    return msgspec.to_builtins(ask_share(Lease(*lease), share, show))


def work(lab: Lab) -> int:
    """Take tasks until a signal says to stop. Returns the exit status."""
    services = services_of(lab)
    services.instance(lab.root).dispose()
    host = socket.gethostname()
    me = Worker(f"{host.partition('.')[0]}-{uuid.uuid4().hex[:6]}", host, os.getpid(), VERSION, str(lab.root))
    app.conf.update(broker_url=services.redis, result_backend=services.redis, worker_redirect_stdouts=False)
    app.task(_ask, name=ASK, bind=True, throws=(BadInput, CheckFailed))
    inspect_command(name=IDENTIFY)(lambda state: list(me))
    signals.worker_ready.connect(lambda **details: say(f"Worker {me.name} is ready."), weak=False)
    signals.worker_shutting_down.connect(lambda **details: LEAVING.set(), weak=False)
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root; its fix is an option that Litmus lacks
    worker = app.Worker(
        hostname=f"litmus@{me.name}",
        queues=[me.name],
        pool_cls="threads",
        concurrency=THREADS,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
