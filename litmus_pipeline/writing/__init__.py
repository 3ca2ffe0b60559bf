"""Reading and logging what a lab writes under its own name: articles, editor's notes and the files of `static/`."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.common.terminal import say
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.continuity import awaits_takedown
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import latest_configs
from litmus_pipeline.record.events import Authored
from litmus_pipeline.record.writing import FOLDER, Writing, latest_authored
from litmus_pipeline.writing.articles import read_articles
from litmus_pipeline.writing.notes import read_notes
from litmus_pipeline.writing.static import check_named_files, fingerprints

T = TypeVar("T")


def read_writing(lab: Lab, left_out: Collection[Path] = ()) -> Writing:
    """What is to be published today. Raises `BadInput` for a fault that shows without looking at the record."""
    files = fingerprints(lab, left_out)
    if lab.root / "litmus.yaml" not in left_out:
        check_named_files(lab, files)
    articles = [article for article in read_articles(lab, files, left_out) if article.date <= lab.today()]
    notes = read_notes(lab, left_out)
    return Writing(articles, notes, (lab.settings.notes or "") if notes else "", files)


def record_writing(lab: Lab) -> None:
    """Log the writing if it has changed. A fault in it must not stop the asking, so publishing raises that."""
    with suppress(BadInput):
        _log(lab, read_writing(lab))


def with_sound_writing(lab: Lab, publish: Callable[[], T]) -> T:
    """Call `publish`, which a fault in the writing stops, unless a withheld text waits to leave the site.

    In that case each file with a fault is left out. Its earlier version is no substitute: it may quote the text.
    """
    faults: dict[Path, BadInput] = {}
    while True:
        try:
            writing = read_writing(lab, faults)
            if faults:
                _log(lab, writing)
            published = publish()
            break
        except BadInput as fault:
            if not fault.where or fault.where.path in faults or not awaits_takedown(lab):
                raise
            faults[fault.where.path] = fault
    for each in faults.values():
        say(f"Left out, so that withheld text could leave the site. Mend it, and publish again. {each}", "red")
    return published


def _log(lab: Lab, writing: Writing) -> None:
    """A note on a study that is still private waits for that study."""
    archive, last = lab.archive, latest_authored(lab.archive)
    private = {*lab.studies, *lab.drafts, *lab.invalid} - latest_configs(archive).keys()
    writing = replace(writing, notes=[note for note in writing.notes if note.study not in private])
    if last is None and writing == Writing():
        return
    data = msgspec.json.format(msgspec.json.encode(writing), indent=1) + b"\n"
    event = Authored(file=f"{FOLDER}/{sha256(data)}.json", sha256=sha256(data))
    if not (path := archive.copies / event.file).is_file() or path.read_bytes() != data:
        write_whole(path, data)
    if event != last:
        archive.append(event)
        for earlier in set(path.parent.glob("*.json")) - {path}:
            earlier.unlink()


def is_sound(lab: Lab) -> bool:
    try:
        read_writing(lab)
    except BadInput:
        return False
    return True
