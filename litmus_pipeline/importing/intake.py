"""An import from end to end. Every row is checked first, and one write to the log then makes all of them count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path

from litmus_pipeline import snapshots
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput
from litmus_pipeline.files import fingerprint, sha256_of_file
from litmus_pipeline.importing.records import Recorder
from litmus_pipeline.importing.replies import latest_edition, new_replies
from litmus_pipeline.importing.sources import read_replies
from litmus_pipeline.importing.votes import new_votes, read_votes
from litmus_pipeline.lab import Lab
from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Event, Imported, Run
from litmus_pipeline.record.types import Record
from litmus_pipeline.redaction import private_words


@dataclass(frozen=True)
class Summary:
    replies: int  # added, errors among them
    errors: int
    empty: int  # of all the rows: replies with no text, which a faulty export also leaves
    votes: int
    known: int  # rows that the lab held already
    runs: list[str]  # opened
    ignored: list[str]  # columns of the replies file that mean nothing to Litmus


def import_files(
    lab: Lab, study: str, replies: Path, votes: Path | None = None, *, model: str | None = None, repeat_from: int = 0
) -> Summary:
    if study not in lab.studies:
        raise BadInput(f"unknown study {study!r}. {choices(study, lab.studies)}")
    settings = lab.studies[study]
    rows = read_replies(replies, settings, model)
    if repeat_from:
        if votes:
            raise BadInput("--repeat-from would part replies from their votes. Number `repeat` in both files instead.")
        rows = [row.model_copy(update={"repeat": row.repeat + repeat_from}) for row in rows]
    ballots = read_votes(votes) if votes else []
    keys, private = lab.all_keys(), private_words(lab.root)

    with lab.locked():
        segments.recover(lab.archive)
        by_day = new_replies(lab, settings, rows, Recorder(replies.name, keys, private))
        answers, judged = list(chain.from_iterable(by_day.values())), []
        if votes:
            arriving = [record.slot for record in answers]
            judged = new_votes(lab, settings, votes, ballots, arriving, Recorder(votes.name, keys, private))
        runs = _runs(lab, study, by_day, replies.name) if answers or judged else []
        notes = [
            Imported(study=study, source=path.name, sha256=sha256_of_file(path), rows=len(records))
            for path, records in ((replies, answers), (votes, judged))
            if path and records
        ]
        lab.archive.append(*runs, *_stored(lab.archive, answers), *_stored(lab.archive, judged), *notes)

    return Summary(
        replies=len(answers),
        errors=sum(record.outcome == "error" for record in answers),
        empty=sum(not row.error and not row.text.strip() for row in rows),
        votes=len(judged),
        known=len(rows) + len(ballots) - len(answers) - len(judged),
        runs=[run.id for run in runs],
        ignored=sorted({name for row in rows for name in row.model_extra or ()}),
    )


def _runs(lab: Lab, study: str, days: Iterable[date], source: str) -> list[Run]:
    config, edition = snapshots.record(lab)[study], latest_edition(lab.archive, study)
    ids = {day: lab.archive.next_run_id(study, day) for day in days}
    batch = next(iter(ids.values()), "")
    return [
        Run(
            id=run,
            study=study,
            day=day,
            config=config,
            seed=int(fingerprint(run)[:8], 16),
            edition=edition,
            batch=batch,
            source=source,
        )
        for day, run in ids.items()
    ]


def _stored(archive: Archive, records: Iterable[Record]) -> Iterator[Event]:
    """Write each run's plan, which is its own rows, and its segments. They count once the events are logged."""
    by_run: dict[str, list[Record]] = {}
    for record in records:
        by_run.setdefault(record.slot.run, []).append(record)
    for run, own in by_run.items():
        yield archive.store_plan(run, [record.slot for record in own])
        yield from segments.store(archive, run, own)
