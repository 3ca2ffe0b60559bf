"""The events of the lab log. Every field here is published."""

from datetime import date, datetime
from typing import Any, Literal

from msgspec import Struct

Cadence = Literal["daily", "weekly"]


class _Event(Struct, frozen=True, kw_only=True, tag_field="event", tag=str.lower, omit_defaults=True):
    pass


class Configured(_Event, frozen=True):
    """A study's resolved configuration and plan changed, or the lab's own when `study` is empty."""

    study: str
    file: str
    sha256: str


class PictureStored(_Event, tag="picture", frozen=True):
    """A question's picture was put among the originals."""

    file: str
    sha256: str


class Unlisted(_Event, frozen=True):
    """A study that never ran was removed from the lab."""

    study: str


class Rename(Struct, frozen=True):
    model: str
    route: str
    new_model: str
    new_route: str


class Renamed(_Event, frozen=True):
    """Models or routes of a study took new names, all at once. All that was planned before now shows under them."""

    study: str
    names: tuple[Rename, ...]


class Announced(_Event, frozen=True):
    """A site went out with this configuration before the study's first ask."""

    study: str
    sha256: str


class Run(_Event, tag="opened", frozen=True):
    """A run opened."""

    id: str
    study: str
    day: date
    config: str  # the fingerprint of the study's configuration at that moment
    seed: int
    cadence: Cadence = "daily"
    edition: int = 1
    inserted: bool = False  # it opens a past period's edition, so the editions from that number on move up by one
    batch: str = ""  # shared by the runs that one command opened
    source: str = ""  # for an import: the name of its file
    draw: Any = None  # what `Kind.draw` settled at the opening
    reading_rules: int = 1  # the version of the rules for reading replies when it opened


class Planned(_Event, frozen=True):
    """Slots were added to a run. The file lists them, one a line."""

    run: str
    file: str
    sha256: str
    slots: int
    batch: str = ""  # of the command that added them, which may not be the one that opened the run


class Sealed(_Event, frozen=True):
    """A segment of originals was closed."""

    run: str
    file: str
    sha256: str
    records: int
    settled: int  # how many of the records are replies or errors


class Redacted(_Event, frozen=True):
    """A segment, plan, configuration or picture got a published copy. One that replaces a file gives its reason."""

    file: str
    sha256: str
    rules: int  # the version of the redaction rules
    costs: bool  # whether the copy keeps costs
    reason: str = ""
    withheld: str = ""  # `text` if the copy lacks withheld text, `picture` if there is none. Format 2 had a fingerprint


class Imported(_Event, frozen=True):
    study: str
    source: str
    sha256: str
    rows: int


class Dropped(_Event, frozen=True):
    run: str
    reason: str


class Finding(_Event, frozen=True):
    """Something that a study found and that readers are told once, such as a shift; or its withdrawal."""

    study: str
    key: str  # the same finding has the same key in every build
    topic: str  # such as `shift` or `version`
    day: date
    title: str
    detail: str = ""
    item: str = ""
    model: str = ""
    withdrawn: bool = False
    tests: int = 1  # the version of the tests that found a shift
    reason: str = ""  # why it is withdrawn, unless later days undid it


class Sampled(_Event, frozen=True):
    """Replies were drawn at random, for people to label."""

    study: str
    seed: int
    runs: dict[str, int]  # what they were drawn from: each run's number of replies
    replies: tuple[str, ...]


class Reread(_Event, frozen=True):
    """A study's earlier replies were read anew: under a new version of the rules, or under amended settings.

    The findings that this alone brings or undoes are listed by their keys. They are no news about a model.
    """

    study: str
    rules: int
    previous_rules: int
    compared: int | None = None  # the readings on the last site; None if that site was not there to compare with
    changed: int | None = None  # how many of those are now different
    amended: bool = False  # the study's own settings for reading have changed too
    found: tuple[str, ...] = ()
    undone: tuple[str, ...] = ()


class Withheld(_Event, frozen=True):
    """The text of one call, or of one question, was taken out of the site; or put back."""

    study: str
    reason: str
    call: str = ""
    run: str = ""  # of that call
    item: str = ""
    undone: bool = False
    follows: str = ""  # if this holds the text of another withholding, and stands only while that does: its `name`

    @property
    def target(self) -> str:
        return f"question {self.item}" if self.item else f"call {self.call}"

    @property
    def name(self) -> str:
        return f"{self.target} of study {self.study}"


class Piloted(_Event, frozen=True):
    """A study was tried in private, with this many new asks."""

    study: str
    asks: int


class Timestamped(_Event, frozen=True):
    """A timestamp authority signed a head of this log."""

    head: str
    token: str  # its RFC 3161 response, in Base64


class Omitted(_Event, frozen=True):
    """In a release only: another study's entry is left out here."""

    sha256: str  # of the line that the lab's own log has


class Authored(_Event, frozen=True):
    """The lab's articles, notes or own files changed. Only the latest such file is published."""

    file: str
    sha256: str


Event = (
    Configured
    | PictureStored
    | Unlisted
    | Renamed
    | Announced
    | Run
    | Planned
    | Sealed
    | Redacted
    | Imported
    | Dropped
    | Finding
    | Reread
    | Sampled
    | Withheld
    | Piloted
    | Authored
    | Timestamped
    | Omitted
)


class LogEntry(Struct, frozen=True):
    """One line of the log. `previous` is the SHA-256 of the line before, without its line break."""

    format: int
    previous: str
    at: datetime
    what: Event
