"""What a lab has written under its own name, as the log's latest `Authored` event vouches for it."""

import datetime
import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import Authored

FOLDER = "authored"  # among the published copies
ARTICLE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")


class Note(Struct, frozen=True, omit_defaults=True):
    """A person's note on a study, a question (`item`), a model or a reply (`call`). What it is not about is empty."""

    study: str = ""
    item: str = ""
    model: str = ""
    call: str = ""
    text: str = ""
    by: str = ""
    line: int | None = None  # in the lab's file of notes


class Article(Struct, frozen=True, omit_defaults=True):
    name: Annotated[str, Meta(pattern=rf"\A{ARTICLE_NAME.pattern}\Z")]
    title: str
    date: datetime.date
    text: str  # Markdown, with its references as written
    file: str = ""  # in the lab
    line: int = 1  # on which `text` begins
    by: str = ""
    summary: str = ""
    image: str = ""  # for its social card, among the lab's own files

    @property
    def path(self) -> str:
        return f"/articles/{self.name}.html"


class Writing(Struct, frozen=True, omit_defaults=True):
    articles: list[Article] = []  # newest first
    notes: list[Note] = []
    notes_file: str = ""
    files: dict[str, str] = {}  # the SHA-256 of each file of the lab's `static`, by its path there and in the site


def latest_authored(archive: Archive) -> Authored | None:
    events = (entry.what for entry in reversed(archive.log.entries))
    return next((event for event in events if isinstance(event, Authored)), None)


def logged_writing(archive: Archive) -> Writing:
    if (event := latest_authored(archive)) is None:
        return Writing()
    return msgspec.json.decode(read_checked(archive.copies / event.file, event.sha256), type=Writing)
