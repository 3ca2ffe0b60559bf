"""A lab: its folder, its validated settings and studies, and its archive."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date
from functools import cached_property
from pathlib import Path

from dotenv import dotenv_values
from filelock import FileLock, Timeout

from litmus_pipeline import redaction
from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.common.files import sha256
from litmus_pipeline.common.terminal import say
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record import pictures
from litmus_pipeline.record.archive import Archive, read_checked


def cache_of(root: Path) -> Path:
    """The lab's cache folder. Everything in it can be deleted and rebuilt."""
    return root / "data" / "cache"


def pilots_of(root: Path) -> Path:
    """The pilots' record. It has a log of its own, so the lab's log names none of its files."""
    return root / "data" / "raw" / "pilots"


def pilots_archive(root: Path, clock: Clock = utc_now) -> Archive:
    return Archive(pilots_of(root), pilots_of(root), clock)


@dataclass(frozen=True)
class Lab:
    root: Path
    settings: LabSettings
    studies: Mapping[str, Study] = field(default_factory=dict)
    clock: Clock = utc_now
    invalid: Mapping[str, BadInput] = field(default_factory=dict)  # the studies that were left out, with their faults
    drafts: Mapping[str, Study] = field(default_factory=dict)  # valid, but neither asked nor logged
    piloting: bool = False  # True makes `archive` the pilots' own
    notices: Mapping[str, list[str]] = field(default_factory=dict)  # by study: what its files hold that is not used
    picture_sources: dict[str, Path | bytes] = field(default_factory=dict)  # by id: each question's picture

    def notices_of(self, studies: Iterable[str] | None) -> list[str]:
        """Those of the named studies, or of all if none is named."""
        return [notice for name in studies or self.notices for notice in self.notices.get(name, ())]

    @cached_property
    def archive(self) -> Archive:
        return self._archive_of(piloting=self.piloting)

    @cached_property
    def archives(self) -> tuple[Archive, Archive]:
        """The record that is published, and the pilots' record, which never is."""
        other = self._archive_of(piloting=not self.piloting)
        return (other, self.archive) if self.piloting else (self.archive, other)

    def _archive_of(self, *, piloting: bool) -> Archive:
        return pilots_archive(self.root, self.clock) if piloting else Archive.of_lab(self.root, self.clock)

    @property
    def cache(self) -> Path:
        return cache_of(self.root)

    @property
    def site(self) -> Path:
        return self.root / "site"

    def picture(self, picture: str) -> bytes:
        """The bytes that have this id. They come from the record, unless only a draft has the picture so far."""
        if picture == pictures.BLANK:
            return pictures.BLANK_PNG
        stored, own = self.archive.root / pictures.file_of(picture), self.picture_sources.get(picture)
        if own is None or stored.is_file():
            return read_checked(stored, pictures.digest_of(picture))
        if isinstance(own, bytes):
            return own
        if not own.is_file() or sha256(data := own.read_bytes()) != pictures.digest_of(picture):
            raise BadInput("this picture changed while Litmus was running. Run the command again.", Where(own))
        return data

    def today(self) -> date:
        return self.clock().astimezone(UTC).date()

    def secret(self, variable: str) -> str | None:
        """A variable's value, from the environment or else from the lab's `.env`."""
        value = os.environ.get(variable) or dotenv_values(self.root / ".env", encoding="utf-8-sig").get(variable)
        return (value or "").strip() or None

    def key(self, route: str) -> str | None:
        variable = self.settings.routes[route].key_env
        return self.secret(variable) if variable else None

    def all_keys(self) -> list[str]:
        return [key for route in self.settings.routes if (key := self.key(route))]

    @cached_property
    def private_words(self) -> list[str]:
        """The paths and names of this machine, and of each on which the lab has run before."""
        return sorted({word for place in self._places for word in place})

    def masked(self, text: str) -> str:
        """`text` with keys and private words masked, the oldest machine's first so that a move changes nothing."""
        keys = self.all_keys()
        for place in self._places:
            text = redaction.mask_text(text, keys, place)
        return text

    @cached_property
    def _places(self) -> list[tuple[str, ...]]:
        firsts = (segments[0] for segments in list(self.archive.segments.values()) if segments)
        earlier = (self.archive.private_words(sealed) for sealed in firsts)
        return list(dict.fromkeys([*filter(None, earlier), tuple(redaction.private_words(self.root))]))

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Hold the lab's exclusive lock, waiting for any other process. It is re-entrant, and freed on death.

        Without `wait`, it raises `TimeoutError` if another process has the lock.
        """
        (self.root / "data").mkdir(exist_ok=True)
        lock = FileLock(self.root / "data" / ".lab.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if not wait:
                raise
            say("Another Litmus process is at work in this lab. Waiting for it to finish.")
            lock.acquire()
        try:
            if lock.lock_counter == 1 and self._workers_lock.exists():
                with self._workers_lock.open("a+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX)  # a dead process's workers may still have calls in flight
            self.archive.refresh()
            yield
        finally:
            lock.release()

    @contextmanager
    def as_worker(self) -> Iterator[None]:
        """Be a worker of the process that holds the lock. Its next holder waits for this block to end."""
        with self._workers_lock.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            self.archive.refresh()
            yield

    @property
    def _workers_lock(self) -> Path:
        return self.root / "data" / ".workers.lock"
