"""A Celery worker for one lab."""

import os
import re
import socket
import uuid
import warnings
from contextlib import ExitStack
from typing import Any

import msgspec
from celery import Task, signals
from celery.exceptions import SecurityWarning
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from litmus_pipeline.common.terminal import say
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import presence
from litmus_pipeline.orchestration.cluster.asking import LEAVING
from litmus_pipeline.orchestration.cluster.dispatch import CELERY_SETTINGS
from litmus_pipeline.orchestration.cluster.services import services_of
from litmus_pipeline.orchestration.cluster.threads import IN_DAGSTER

# Threads, because asking mostly waits and a process takes seconds to load. Enough that no step ever queues.
THREADS = 256


class _Step(Task):  # type: ignore[misc]
    def __call__(self, *arguments: Any, **named: Any) -> Any:
        with IN_DAGSTER:
            return super().__call__(*arguments, **named)


def work(lab: Lab) -> int:
    """Take steps until a signal says to stop. Returns the exit status."""
    services = services_of(lab)
    services.instance(lab.root).dispose()
    host = socket.gethostname()
    name = re.sub(r"[^\w-]", "-", f"{host.partition('.')[0][:40]}-{uuid.uuid4().hex[:6]}", flags=re.ASCII)
    card = msgspec.json.encode(presence.Worker(name, host, os.getpid(), VERSION))
    app = make_app({"broker": services.redis, "backend": services.redis, "config_source": CELERY_SETTINGS})  # type: ignore[no-untyped-call]
    app.conf.update(worker_enable_remote_control=False, worker_redirect_stdouts=False)
    create_task(app, base=_Step)  # type: ignore[no-untyped-call]
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root; its fix is an option that Litmus lacks

    with ExitStack() as present:

        def arrive(**details: Any) -> None:
            present.enter_context(presence.holding(presence.badge(lab.root, name), card))
            say(f"Worker {name} is ready.")

        def leave(**details: Any) -> None:
            present.close()  # first, so that the leader never takes a share that was cut short for a finished one
            LEAVING.set()

        signals.worker_ready.connect(arrive)
        signals.worker_shutting_down.connect(leave)
        worker = app.Worker(
            hostname=f"litmus@{name}",
            queues=[name],
            pool_cls="threads",
            concurrency=THREADS,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
    return int(worker.exitcode or 0)
