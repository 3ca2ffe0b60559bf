"""Withholding again, in a lab that was restored from a backup, what was withheld after that backup was made."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput
from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.lab.continuity import mark_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.publishing.manifest import LOG
from litmus_pipeline.record.events import LogEntry, Withheld
from litmus_pipeline.record.log import earlier_part
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.http import client_for

_LOG = Path(LOG)  # in a site, and in a lab's `data`
_TIMEOUT_S = 30


class RepeatedWithholdings(NamedTuple):
    read: list[str]  # the places whose copy of the lab's log could be read
    withheld: list[Withheld]
    unknown: list[Withheld]  # of a reply or a question that came after the backup


def repeat_withholdings(lab: Lab, origin: str | None, site: str | None) -> RepeatedWithholdings:
    """Read the lab's log in `site`, in the folder `origin` that was backed up, and at the lab's `url`."""
    places = [site, *([f"{origin}/data", f"{origin}/site"] if origin else []), lab.settings.url]
    logs = {place: _later_entries(lab, place) for place in places if place}
    if site and logs[site] is None:
        raise BadInput(f"--site: {site} has no {_LOG} of this lab. Name its site's folder or address.")
    later = sorted((entry for log in logs.values() for entry in log or ()), key=lambda entry: entry.at)
    latest = {entry.what.name: entry.what for entry in later if isinstance(entry.what, Withheld)}
    result = RepeatedWithholdings([place for place, log in logs.items() if log is not None], [], [])
    for event in latest.values():
        if not event.undone and (event.call, event.item) not in lab.archive.withheld[event.study]:
            try:
                result.withheld.append(withhold(lab, event.study, event.reason, call=event.call, item=event.item))
            except BadInput:
                result.unknown.append(event)
    if result.withheld:
        mark_record(lab)
    return result


def _later_entries(lab: Lab, place: str) -> list[LogEntry] | None:
    """The entries that the lab lacks, or None if the place has no log of this lab. A damaged line is passed over."""
    try:
        lines = list(_lines(place))
    except (OSError, httpx.HTTPError, httpx.InvalidURL, RouteUnavailable):
        return None
    known, entries = set(lab.archive.log.heads), []
    later = [line for line in lines if sha256(line) not in known]
    for line in later:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            entries.append(msgspec.json.decode(line, type=LogEntry))
    return entries if len(later) < len(lines) else None


def _lines(place: str) -> Iterator[bytes]:
    newest = _read(place, _LOG)
    parts = (_read(place, earlier_part(_LOG, number)) for number in count(1))
    # A host may answer every address with one page.
    for part in takewhile(lambda data: data.startswith(b"{") and data != newest, parts):
        yield from part.splitlines()
    yield from newest.splitlines()


def _read(place: str, file: Path) -> bytes:
    """Nothing if there is no such file."""
    if not place.startswith(("http://", "https://")):
        return (place / file).read_bytes() if (place / file).is_file() else b""
    with client_for(place, _TIMEOUT_S) as client:
        response = client.get(f"{place.rstrip('/')}/{file}", follow_redirects=True)
    return b"" if response.is_client_error else response.raise_for_status().content
