"""Files that grow a line at a time, and files whose lock shows that their owner is alive."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from litmus_pipeline.common.files import sync_folder


class AppendFile:
    """What `append` wrote survives the death of the process at once, and a power cut after the next `sync`."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        self.written = 0
        self._synced = 0

    @classmethod
    def held(cls, path: Path) -> "AppendFile":
        """A new file, locked until it is closed or its process dies."""
        # Locked under another name first, or it could be taken for abandoned in between.
        file = cls(path.with_suffix(".part"))
        fcntl.flock(file.descriptor, fcntl.LOCK_EX)
        file.path = file.path.replace(path)
        return file

    def append(self, data: bytes) -> None:
        """Write all of `data`, or raise and leave none of it."""
        done = 0
        try:
            while done < len(data):
                done += os.write(self.descriptor, data[done:])
        except OSError:
            os.ftruncate(self.descriptor, os.fstat(self.descriptor).st_size - done)
            raise
        self.written += done

    def sync(self) -> None:
        """Flush what was appended to the disk. Another thread may append meanwhile."""
        if (written := self.written) == self._synced:
            return
        os.fsync(self.descriptor)
        if not self._synced:
            sync_folder(self.path.parent)
            sync_folder(self.path.parent.parent)
        self._synced = written

    def close(self) -> None:
        os.close(self.descriptor)


@contextmanager
def abandoned(path: Path) -> Iterator[bool]:
    """Whether a file made by `AppendFile.held` has outlived its owner. If so, it is ours until the block ends."""
    try:
        descriptor = os.open(path, os.O_RDWR)
    except FileNotFoundError:
        yield False
        return
    try:
        yield _lock(descriptor) and path.exists()
    finally:
        os.close(descriptor)


def _lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
