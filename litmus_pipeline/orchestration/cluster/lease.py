"""The command's lock on the lab, lent to its workers for as long as the command lives."""

import fcntl
import shutil
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster import folder_of
from litmus_pipeline.record.appending import AppendFile


class Lease(NamedTuple):
    root: str
    name: str

    @property
    def folder(self) -> Path:
        """Holds the command's settings and its shares of asks."""
        return folder_of(Path(self.root)) / "work" / self.name

    def lab(self) -> Lab:
        """With the command's settings and not the lab's own files, which a user may edit during the run."""
        return Lab(Path(self.root), LabSettings.model_validate_json((self.folder / "settings.json").read_bytes()))

    @contextmanager
    def assisting(self, task: str) -> Iterator[Lab]:
        """Work on `task`, one worker at a time. If the command dies, the lab's next user waits for this block."""
        self._require_command()
        with (lab := self.lab()).as_worker(), waiting_for(self.folder / f"{task}.lock"):
            # Again: had the command died before this, another could already be asking the same slots.
            self._require_command()
            lab.archive.refresh()
            yield lab

    def interrupt(self) -> None:
        with (self.folder / "interrupts").open("ab") as file:
            file.write(b".")

    def interrupts(self) -> int:
        """How often the user has pressed Ctrl-C. The command's death counts as once."""
        try:
            return (self.folder / "interrupts").stat().st_size
        except FileNotFoundError:
            return int(not is_held(self.folder / "command.alive"))

    def _require_command(self) -> None:
        if not is_held(self.folder / "command.alive"):
            raise CheckFailed("the command that sent this task has ended.")


@contextmanager
def lend(lab: Lab) -> Iterator[Lease]:
    """The caller holds the lab's lock."""
    lease = Lease(str(lab.root), uuid.uuid4().hex[:12])
    shutil.rmtree(lease.folder.parent, ignore_errors=True)
    with closing(AppendFile.held(lease.folder / "command.alive")):
        settings = lab.settings.model_dump_json(exclude_unset=True, exclude={"alerts", "exports", "schedule"})
        (lease.folder / "settings.json").write_text(settings, encoding="utf-8")
        try:
            yield lease
        finally:
            shutil.rmtree(lease.folder, ignore_errors=True)


def is_held(path: Path) -> bool:
    """Whether the process that locked the file is alive."""
    try:
        with path.open("rb") as file:
            # Shared, so that two who look at once do not take each other for the owner.
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


@contextmanager
def waiting_for(path: Path) -> Iterator[None]:
    """Wait for every other process and thread that names `path`."""
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
