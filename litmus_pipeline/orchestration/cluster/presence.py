"""Who is alive. Each process locks a file in the lab, which also shows that it shares the folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from litmus_pipeline.record.appending import AppendFile
from litmus_pipeline.resources.instance import home_of


class Worker(msgspec.Struct, frozen=True, order=True):
    name: str  # also its queue
    host: str
    pid: int
    version: str


def folder_of(root: Path) -> Path:
    return home_of(root) / "cluster"


@contextmanager
def holding(path: Path, data: bytes = b"") -> Iterator[None]:
    """`path` is held until the block ends or the process dies."""
    file = AppendFile(path.with_suffix(".part"))
    try:
        fcntl.flock(file.descriptor, fcntl.LOCK_EX)
        os.ftruncate(file.descriptor, 0)
        file.append(data)
        file.sync()
        file.path.replace(path)
        yield
    finally:
        path.unlink(missing_ok=True)
        file.close()


def is_held(path: Path) -> bool:
    # A shared lock, so that two who look at once do not take each other for the owner.
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


@contextmanager
def turn(path: Path) -> Iterator[None]:
    """Wait for every other process and thread that names `path`."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def badge(root: Path, name: str) -> Path:
    return folder_of(root) / "workers" / f"{name}.alive"


def workers(root: Path) -> list[Worker]:
    """Those that are alive. The files of dead ones are cleared away."""
    found = []
    for path in badge(root, "").parent.glob("*.alive"):
        with suppress(FileNotFoundError):
            if is_held(path):
                found.append(msgspec.json.decode(path.read_bytes(), type=Worker))
            else:
                path.unlink()
    return sorted(found)
