"""The folder through which a leading command and its workers share one run of `litmus run --cluster`."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import msgspec

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.orchestration.cluster.presence import folder_of, holding, is_held


class Brief(msgspec.Struct):
    """Workers go by this and never by the lab's own files, which a user may edit during the run."""

    settings: str
    day: date
    kinds: list[str]


@dataclass(frozen=True)
class Desk:
    root: Path
    name: str

    @property
    def folder(self) -> Path:
        return folder_of(self.root) / "work" / self.name

    @cached_property
    def brief(self) -> Brief:
        try:
            return msgspec.json.decode((self.folder / "brief.json").read_bytes(), type=Brief)
        except FileNotFoundError:
            raise self._ended() from None

    def lab(self) -> Lab:
        return Lab(self.root, LabSettings.model_validate_json(self.brief.settings))

    @contextmanager
    def assisting(self) -> Iterator[Lab]:
        """Work under the leader's lock. If the leader dies, the next process to take that lock waits for this block."""
        lab = self.lab()
        with lab.assisted():
            # Only now: had the leader died before, another process could already be asking the same slots.
            if not self._is_led():
                raise self._ended()
            yield lab

    def interrupt(self, times: int) -> None:
        write_whole(self.folder / f"interrupt-{min(times, 2)}", b"", durable=False)

    def interrupts(self) -> int:
        """How often the user has pressed Ctrl-C. The leader's death counts as once."""
        pressed = next((times for times in (2, 1) if (self.folder / f"interrupt-{times}").exists()), 0)
        return pressed or int(not self._is_led())

    def _is_led(self) -> bool:
        return is_held(self.folder / "leader.alive")

    def _ended(self) -> CheckFailed:
        return CheckFailed("the command that sent this step has ended.")


@contextmanager
def leading(lab: Lab, day: date, kinds: list[str]) -> Iterator[Desk]:
    """The caller holds the lab's lock."""
    desk = Desk(lab.root, uuid.uuid4().hex[:12])
    shutil.rmtree(desk.folder.parent, ignore_errors=True)
    settings = lab.settings.model_dump_json(exclude_unset=True, exclude={"alerts", "exports", "schedule"})
    write_whole(desk.folder / "brief.json", msgspec.json.encode(Brief(settings, day, kinds)))
    try:
        with holding(desk.folder / "leader.alive"):
            yield desk
    finally:
        shutil.rmtree(desk.folder, ignore_errors=True)
