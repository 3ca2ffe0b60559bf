"""A whole cluster on this machine: PostgreSQL, Redis and workers, on loopback and behind passwords."""

import ctypes
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import folder_of
from litmus_pipeline.orchestration.cluster.services import Services, local_link, workers
from litmus_pipeline.orchestration.supervisor import stop_signal
from litmus_pipeline.record.appending import AppendFile

HOST = "127.0.0.1"
START_S = 300
GRACE_S = 60  # for calls in flight to come back and be recorded
POLL_S = 0.2
_DEBIANS = Path("/usr/lib/postgresql")  # which is not on the PATH
_PR_SET_PDEATHSIG = 1

Process = subprocess.Popen[bytes]


class Programs(NamedTuple):
    initdb: Path
    postgres: Path
    redis: Path


class _Stopped(Exception):
    """A signal came while the cluster was starting."""


def programs() -> Programs:
    versions = sorted(_DEBIANS.glob("[0-9]*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    search = os.pathsep.join(map(str, [*os.get_exec_path(), *versions]))
    initdb, redis = (shutil.which(name, path=search) for name in ("initdb", "redis-server"))
    if not initdb or not redis:
        raise BadInput(
            f"{'Redis' if initdb else 'PostgreSQL'} is not installed. Run `apt-get install postgresql redis-server`, "
            "or `conda install -c conda-forge postgresql redis-server`."
        )
    # Redis acts by the name that it is called by, so its link is not followed.
    return Programs(Path(initdb).resolve(), Path(initdb).resolve().with_name("postgres"), Path(redis))


def up(lab: Lab, count: int) -> None:
    """Returns once a signal has asked it to stop, leaving no process and none of the servers' files."""
    found = programs()
    with stop_signal() as stop, ExitStack() as stack:
        stack.enter_context(_sole(lab.root))
        show("Starting PostgreSQL and Redis.")
        private = stack.enter_context(_private_folder())
        servers: dict[str, Process] = {}
        services = Services(_postgres(stack, found, servers), _redis(stack, found, servers, private))
        try:
            _await(lambda: not services.fault(), servers, stop)
            (private / "addresses").write_text(f"{services.postgres}\n{services.redis}\n")
            link = stack.enter_context(closing(AppendFile.held(local_link(lab.root))))
            stack.callback(link.path.unlink, missing_ok=True)
            link.append(bytes(private / "addresses"))
            started, app = _workers(stack, lab.root, count), stack.enter_context(services.celery())
            pids = {process.pid for process in started.values()}
            _await(lambda: pids <= {worker.pid for worker in workers(app, lab.root)}, servers | started, stop)
        except _Stopped:
            return
        show("The cluster is up until Ctrl-C. Use it with `litmus run --cluster`.")
        while not stop.wait(POLL_S):
            _require_alive(servers)
            for name in [name for name, process in started.items() if process.poll() is not None]:
                say(f"{name} has stopped. Add another with `litmus cluster worker`.", "yellow")
                del started[name]
        say(f"Stopping. The workers have {GRACE_S} s to record their calls in flight.")


def _postgres(stack: ExitStack, found: Programs, servers: dict[str, Process]) -> str:
    folder, password, account = stack.enter_context(_private_folder()), secrets.token_hex(24), _postgres_account()
    (folder / "password").write_text(password)
    if account:
        for path in (folder / "password", folder):
            os.chown(path, account["user"], account["group"])
    options = ["--username=litmus", "--auth=scram-sha-256", "--pwfile=password", "--no-locale", "--encoding=UTF8"]
    try:
        subprocess.run(
            [found.initdb, "--pgdata=data", "--no-sync", *options],
            cwd=folder,
            capture_output=True,
            text=True,
            check=True,
            start_new_session=True,
            **account,
        )
    except (subprocess.CalledProcessError, PermissionError) as error:
        cause = getattr(error, "stderr", str(error)).strip()
        fix = " As root it runs as another user, who must be able to reach it and TMPDIR." if account else ""
        raise CheckFailed(f"PostgreSQL's initdb failed.{fix}\n{cause}") from None
    settings = {
        "listen_addresses": HOST,
        "port": (port := _free_port()),
        "unix_socket_directories": "",
        "max_connections": 300,
        "fsync": "off",  # the database does not outlive this command
        "log_min_messages": "panic",
        "log_min_error_statement": "panic",
    }
    command = [str(found.postgres), "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]
    # SIGINT is PostgreSQL's fast shutdown; on SIGTERM it would wait for every client.
    servers["PostgreSQL"] = stack.enter_context(_child(command, signal.SIGINT, cwd=folder, **account))
    return f"postgresql://litmus:{password}@{HOST}:{port}/postgres"


def _postgres_account() -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def _redis(stack: ExitStack, found: Programs, servers: dict[str, Process], folder: Path) -> str:
    password, port = secrets.token_hex(24), _free_port()
    # In a file, because any user can read a command line.
    (folder / "redis.conf").write_text(f'bind {HOST}\nport {port}\nrequirepass {password}\nsave ""\nlogfile log\n')
    servers["Redis"] = stack.enter_context(_child([found.redis, "redis.conf"], signal.SIGTERM, cwd=folder))
    return f"redis://:{password}@{HOST}:{port}/0"


def _workers(stack: ExitStack, root: Path, count: int) -> dict[str, Process]:
    command = [sys.executable, "-P", "-m", "litmus_pipeline", "cluster", "worker", "--lab", str(root)]
    started = [stack.enter_context(_child(command, signal.SIGTERM)) for _ in range(count)]
    stack.callback(_end, started, signal.SIGTERM)  # all at once
    return {f"The worker with pid {process.pid}": process for process in started}


@contextmanager
def _child(command: Sequence[str | Path], ending: signal.Signals, **options: Any) -> Iterator[Process]:
    """In a session of its own, so that Ctrl-C reaches only this process, which stops the others in order."""
    # On Linux it also gets `ending` if this process is killed.
    bind = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(ending)) if sys.platform == "linux" else None
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, preexec_fn=bind, **options)
    try:
        yield process
    finally:
        _end([process], ending)


def _end(processes: Sequence[Process], ending: signal.Signals) -> None:
    deadline = time.monotonic() + GRACE_S
    for process in processes:
        process.send_signal(ending)
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _await(is_ready: Callable[[], bool], processes: dict[str, Process], stop: threading.Event) -> None:
    deadline = time.monotonic() + START_S
    while not is_ready():
        if stop.wait(POLL_S):
            raise _Stopped
        _require_alive(processes)
        if time.monotonic() > deadline:
            raise CheckFailed(f"the cluster was not ready after {START_S} s.")


def _require_alive(processes: dict[str, Process]) -> None:
    for name, process in processes.items():
        if process.poll() is not None:
            raise CheckFailed(f"{name} stopped by itself, with status {process.returncode}. Start the cluster again.")


@contextmanager
def _sole(root: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder_of(root) / "local.lock").acquire(timeout=0)
    except Timeout:
        raise BadInput("`litmus cluster up` is already running for this lab. Use that one, or stop it first.") from None
    with lock:
        yield


@contextmanager
def _private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="litmus-cluster-") as folder:
        yield Path(folder)


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])
