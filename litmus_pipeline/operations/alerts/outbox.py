"""`data/alerts.json`: the alerts that still wait for a channel, and the keys of all that were ever posted."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import msgspec
from filelock import FileLock
from msgspec import Struct

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.operations.alerts.notices import Alert, one_line


class OutboxState(Struct):
    seen: int | None = None  # how many entries of the lab log have been looked at
    waiting: dict[str, list[Alert]] = {}  # by channel
    keys: list[str] = []


class Outbox:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._path = lab.root / "data" / "alerts.json"
        self._saved = self._path.read_bytes() if self._path.is_file() else b"{}"
        try:
            self.state = msgspec.json.decode(self._saved, type=OutboxState)
        except (msgspec.DecodeError, UnicodeDecodeError):
            fix = "Restore it from a backup, or delete it; recent alerts may then be sent again."
            raise BadInput(f"the list of alerts is damaged. {fix}", Where(self._path)) from None

    def add(self, alerts: Iterable[Alert]) -> None:
        known = set(self.state.keys)
        for alert in alerts:
            if (key := f"{alert.topic} {alert.key}") not in known:
                known.add(key)
                self.state.keys.append(key)
                safe = Alert(alert.topic, alert.key, one_line(self._lab, alert.text))
                for channel in self._lab.settings.alerts.channels:
                    self.state.waiting.setdefault(channel, []).append(safe)
        self._save()

    def owed(self, channel: str) -> list[Alert]:
        return self.state.waiting.get(channel, [])

    def delivered(self, channel: str, alerts: Collection[Alert]) -> None:
        done = set(alerts)
        self.state.waiting[channel] = [alert for alert in self.owed(channel) if alert not in done]
        self._save()

    def _save(self) -> None:
        if (data := msgspec.json.format(msgspec.json.encode(self.state)) + b"\n") != self._saved:
            write_whole(self._path, data)
            self._saved = data


@contextmanager
def open_outbox(lab: Lab) -> Iterator[Outbox]:
    """One process at a time, so that a command and the daemon cannot both send the same alert."""
    (lab.root / "data").mkdir(exist_ok=True)
    with FileLock(lab.root / "data" / ".alerts.lock"):
        yield Outbox(lab)
