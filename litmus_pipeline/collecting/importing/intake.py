"""An import from end to end. Every row is checked first, and one write to the log then makes all of them count."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain
from pathlib import Path

from litmus_pipeline.collecting.importing.records import Recorder, asked_at, text_of
from litmus_pipeline.collecting.importing.replies import latest_edition, new_replies
from litmus_pipeline.collecting.importing.sources import read_replies
from litmus_pipeline.collecting.importing.votes import NewVotes, new_votes, read_votes
from litmus_pipeline.common.files import fingerprint, sha256_of_file
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab import public_config
from litmus_pipeline.lab.continuity import mark_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.history import StudyHistory
from litmus_pipeline.lab.loading import chosen_studies
from litmus_pipeline.reading import RULES_VERSION
from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.batches import open_batches
from litmus_pipeline.record.events import Event, Imported, Run
from litmus_pipeline.record.types import Record


@dataclass(frozen=True)
class Summary:
    """What was added."""

    replies: int
    errors: int
    empty: int  # replies with no text, which a faulty export also leaves
    undated: int
    votes: int
    invalid: list[Where]  # votes that abstain
    known: int  # rows that the lab held already
    runs: list[str]  # opened
    unplanned: list[str]  # conditions that the study does not ask, so that their rows fill none of its slots
    ignored: list[str]  # columns of the replies file that mean nothing to Litmus


def import_files(
    lab: Lab,
    study: str,
    replies: Path,
    votes: Path | None = None,
    *,
    model: str | None = None,
    repeat_from: str | None = None,
    repeat_offset: int = 0,
) -> Summary:
    (settings,) = chosen_studies(lab, [study])
    rows = read_replies(replies, settings, model, repeat_from)
    if repeat_offset:
        if votes:
            raise BadInput("--repeat-offset would part replies from their votes. Renumber `repeat` in both files.")
        rows = [row.model_copy(update={"repeat": row.repeat + repeat_offset}) for row in rows]
    ballots = read_votes(votes, repeat_from) if votes else []
    keys, private = lab.all_keys(), lab.private_words

    with lab.locked():
        segments.recover(lab.archive)
        if any(batch.study == study for batch in open_batches(lab.archive)):
            raise BadInput(
                f"study {study!r} has an open batch, whose asks these rows might fill a second time. "
                "Collect it with `litmus run`, or cancel it (see `litmus batches`), and then import."
            )
        by_day = new_replies(lab, settings, rows, Recorder(replies.name, keys, private))
        answers = list(chain.from_iterable(by_day.values()))
        judged, invalid = NewVotes([], [])
        if votes:
            arriving = [record.slot for record in answers]
            judged, invalid = new_votes(lab, settings, votes, ballots, arriving, Recorder(votes.name, keys, private))
        runs = _runs(lab, study, by_day, replies.name) if answers or judged else []
        unplanned = _unplanned(lab, settings, runs[0], answers) if runs else []
        notes = [
            Imported(study=study, source=path.name, sha256=sha256_of_file(path), rows=len(records))
            for path, records in ((replies, answers), (votes, judged))
            if path and records
        ]
        lab.archive.append(*runs, *_stored(lab.archive, answers), *_stored(lab.archive, judged), *notes)
        if notes:
            mark_record(lab)

    return Summary(
        replies=sum(record.outcome == "reply" for record in answers),
        errors=sum(record.outcome == "error" for record in answers),
        empty=sum(record.outcome == "reply" and not text_of(record).strip() for record in answers),
        undated=sum(asked_at(record) is None for record in answers),
        votes=len(judged),
        invalid=invalid,
        known=len(rows) + len(ballots) - len(answers) - len(judged),
        runs=[run.id for run in runs],
        unplanned=unplanned,
        ignored=sorted({name for row in rows for name in row.model_extra or ()}),
    )


def _runs(lab: Lab, study: str, days: Iterable[date], source: str) -> list[Run]:
    config, edition = public_config.record(lab)[study], latest_edition(lab.archive, study)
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
            reading_rules=RULES_VERSION,
        )
        for day, run in ids.items()
    ]


def _unplanned(lab: Lab, study: Study, run: Run, answers: Iterable[Record]) -> list[str]:
    if named := {record.slot.condition for record in answers} - {""}:
        named -= {ask.slot.condition for ask in kind_named(study.kind).plan(study, run, StudyHistory(lab, study.name))}
    return sorted(named)


def _stored(archive: Archive, records: Iterable[Record]) -> Iterator[Event]:
    """Write each run's plan, which is its own rows, and its segments. They count once the events are logged."""
    by_run: dict[str, list[Record]] = {}
    for record in records:
        by_run.setdefault(record.slot.run, []).append(record)
    for run, own in by_run.items():
        yield from archive.store_plan(run, [record.slot for record in own])
        yield from segments.store(archive, run, own)
