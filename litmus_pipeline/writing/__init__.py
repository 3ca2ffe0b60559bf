"""Reading and logging what a lab writes under its own name: articles, editor's notes and the files of `static/`."""

import msgspec
from msgspec.structs import replace

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import latest_configs
from litmus_pipeline.record.events import Authored
from litmus_pipeline.record.writing import FOLDER, Writing, latest_authored
from litmus_pipeline.writing.articles import read_articles
from litmus_pipeline.writing.notes import read_notes
from litmus_pipeline.writing.static import check_named_files, fingerprints


def read_writing(lab: Lab) -> Writing:
    """What is to be published today. Raises `BadInput` for a fault that shows without looking at the record."""
    files = fingerprints(lab)
    check_named_files(lab, files)
    articles = [article for article in read_articles(lab, files) if article.date <= lab.today()]
    notes = read_notes(lab)
    return Writing(articles, notes, (lab.settings.notes or "") if notes else "", files)


def record_writing(lab: Lab) -> None:
    """Log the writing if it has changed. A fault in it must not stop the asking, so publishing raises that.

    A note on a study that is still private waits for that study.
    """
    try:
        writing = read_writing(lab)
    except BadInput:
        return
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
