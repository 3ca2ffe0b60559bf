"""Run Dagster's web server and daemon for one lab, keep their definitions current, and stop them leaving nothing."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import httpx

from litmus_pipeline.assets.partitions import first_day
from litmus_pipeline.checks import data_docs
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.config.operations import Schedule
from litmus_pipeline.definitions import kinds_shown
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.resources.instance import LOCATION, dagster_home, home_variable, open_instance
from litmus_pipeline.resources.liveness import fail_dead_runs
from litmus_pipeline.studies.loading import open_settings

GRACE_S = 60  # for calls in flight to come back and be recorded
_POLL_S = 2
_WORKSPACE = f"load_from:\n  - python_module: {{module_name: litmus_pipeline.definitions, location_name: {LOCATION}}}\n"
_RELOAD = f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{LOCATION}") {{ __typename }} }}'


class _LabFacts(NamedTuple):
    """All that the definitions take from the lab when they load. The rest is read as each run starts."""

    first_day: date
    schedule: Schedule
    kinds: frozenset[str]


def supervise(lab: Lab, host: str, port: int) -> None:
    """Returns once a signal has asked it to stop."""
    home = dagster_home(lab.root)
    with _ui_lock(home) as lock, open_instance(home) as instance:
        address, port = _free_address(host, port)
        fail_dead_runs(lab, instance, patience=timedelta(0))
        loaded = _lab_facts(lab)
        with (
            data_docs.serving(lab.root),
            stop_signal() as stop,
            _dagster(lab.root, home, host, port, lock, stop) as process,
        ):
            show("Starting Dagster.")
            ready, seen = False, _modified(lab)
            while not stop.wait(_POLL_S):
                if process.poll() is not None:
                    raise CheckFailed("Dagster stopped by itself. Its messages are above.")
                if not ready:
                    if ready := _post(address, "{ version }"):
                        show(f"Dagster is at {address}/ until Ctrl-C. {_describe(lab.settings.schedule)}")
                elif (modified := _modified(lab)) != seen:
                    seen, loaded = modified, _keep_current(lab.root, loaded, address)
            say(f"Stopping. A run that is at work has {GRACE_S} s to record its calls in flight.")


def _lab_facts(lab: Lab) -> _LabFacts:
    return _LabFacts(first_day(lab.archive, lab.today()), lab.settings.schedule, kinds_shown(lab))


def _modified(lab: Lab) -> list[int]:
    paths = [lab.root / "litmus.yaml", lab.archive.log.path, *sorted(lab.root.glob("studies/*/study.yaml"))]
    return [path.stat().st_mtime_ns for path in paths if path.exists()]


def _keep_current(root: Path, loaded: _LabFacts, address: str) -> _LabFacts:
    try:
        now = _lab_facts(open_settings(root))
    except (BadInput, CheckFailed, OSError) as error:
        say(str(error), "yellow")
        return loaded
    now = now._replace(first_day=min(now.first_day, loaded.first_day))
    if now == loaded or not _post(address, _RELOAD):
        return loaded
    show(f"Reloaded. Partitions begin on {now.first_day}. {_describe(now.schedule)}")
    return now


def _describe(times: Schedule) -> str:
    return f"Runs start daily at {times.daily} and on {times.weekday.title()}s at {times.weekly} UTC, and spend money."


def _post(address: str, query: str) -> bool:
    try:
        return httpx.post(f"{address}/graphql", json={"query": query}, timeout=GRACE_S, trust_env=False).is_success
    except httpx.ReadTimeout:
        return query == _RELOAD  # it goes on without us
    except httpx.HTTPError:
        return False


@contextmanager
def _ui_lock(home: Path) -> Iterator[int]:
    """Dagster inherits the lock, so that killing this process alone does not let a second daemon start."""
    with (home / ".ui.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput("Dagster is already running for this lab. Use that one, or stop it first.") from None
        yield lock.fileno()


def _free_address(host: str, port: int) -> tuple[str, int]:
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port.") from None
    return f"http://{f'[{host}]' if ':' in host else host}:{port}", port


@contextmanager
def stop_signal() -> Iterator[threading.Event]:
    stop = threading.Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _dagster(
    root: Path, home: Path, host: str, port: int, lock: int, stop: threading.Event
) -> Iterator[subprocess.Popen[bytes]]:
    """In a process group of its own, so that the code server and the runs can be stopped with it."""
    folder = home / "workspace"  # in `home` itself, Dagster would warn of a dagster.yaml that it reaches by a link
    write_whole(folder / "workspace.yaml", _WORKSPACE.encode())
    variables = {"DAGSTER_HOME": home_variable(home), "LITMUS_LAB": str(root), "PYTHONWARNINGS": "ignore"}
    command = [sys.executable, "-m", "dagster", "dev", "--host", host, "--port", str(port), "--log-level", "warning"]
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        pass_fds=[lock],
        start_new_session=True,
    )
    try:
        yield process
    finally:
        deadline = time.monotonic() + GRACE_S
        stop.clear()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
            while time.monotonic() < deadline:
                if again := stop.wait(0.1):  # a second Ctrl-C, which has a run abandon its calls
                    stop.clear()
                process.poll()
                os.killpg(process.pid, signal.SIGINT if again else 0)  # raises once the group is empty
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
