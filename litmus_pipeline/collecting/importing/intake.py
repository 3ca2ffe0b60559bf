"""An import from end to end. Every row is checked first, and one write to the log then makes all of them count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from litmus_pipeline.collecting.importing.held import latest_edition
from litmus_pipeline.collecting.importing.records import Recorder
from litmus_pipeline.collecting.importing.replies import new_replies
from litmus_pipeline.collecting.importing.rows import Reply, filled_columns, typed_rows
from litmus_pipeline.collecting.importing.sources import read_replies
from litmus_pipeline.collecting.importing.staging import StagedRecords
from litmus_pipeline.collecting.importing.votes import NewVotes, new_votes, read_votes
from litmus_pipeline.common.files import fingerprint, sha256_of_file
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.continuity import mark_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import RULES_VERSION
from litmus_pipeline.record import segments
from litmus_pipeline.record.batches import open_batches
from litmus_pipeline.record.editions import in_their_editions
from litmus_pipeline.record.events import Imported, Run
from litmus_pipeline.record.types import Call, Slot
from litmus_pipeline.studies import drafts
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import chosen_studies


@dataclass(frozen=True)
class ImportSummary:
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
    simulated: bool = False,
) -> ImportSummary:
    """`simulated` labels the replies as made up, wherever they show."""
    (settings,) = chosen_studies(lab, [study])
    table = read_replies(replies, settings, model, repeat_from)
    if repeat_offset and votes:
        raise BadInput("--repeat-offset would part replies from their votes. Renumber `repeat` in both files.")
    ballots = read_votes(votes, repeat_from) if votes else None
    keys, private = lab.all_keys(), lab.private_words

    with lab.locked():
        segments.recover(lab.archive)
        if any(batch.study == study for batch in open_batches(lab.archive)):
            raise BadInput(
                f"study {study!r} has an open batch, whose asks these rows might fill a second time. "
                "Collect it with `litmus run`, or cancel it (see `litmus batches`), and then import."
            )
        filled = filled_columns(table)
        rows = typed_rows(table, Reply, filled)
        if repeat_offset:
            rows = ((where, row.model_copy(update={"repeat": row.repeat + repeat_offset})) for where, row in rows)
        answers, days = new_replies(lab, settings, replies, rows, Recorder(replies.name, keys, private, simulated))

        def arriving(item: str) -> Iterator[Call]:
            return (Call.of(slot, days[slot.run]) for slot in answers.slots_of(item))

        judged, invalid = NewVotes(StagedRecords(replies, Slot), [])
        if ballots is not None:
            judged, invalid = new_votes(lab, settings, ballots, arriving, Recorder(ballots.path.name, keys, private))
        runs = _runs(lab, study, days, replies.name) if answers or judged else []
        files = ((run, lines) for staged in (answers, judged) for run in staged.runs() for lines in staged.files(run))
        stored = [event for run, lines in files for event in segments.store_with_plan(lab.archive, run, lines)]
        unplanned = _unplanned(lab, settings, runs[0], set(+answers.tally.conditions)) if runs else []
        notes = [
            Imported(study=study, source=path.name, sha256=sha256_of_file(path), rows=len(staged))
            for path, staged in ((replies, answers), (votes, judged))
            if path and staged
        ]
        lab.archive.append(*runs, *stored, *notes)
        if notes:
            mark_record(lab)

    return ImportSummary(
        replies=answers.tally.replies,
        errors=len(answers) - answers.tally.replies,
        empty=answers.tally.empty,
        undated=answers.tally.undated,
        votes=len(judged),
        invalid=invalid,
        known=len(table) + len(ballots or ()) - len(answers) - len(judged),
        runs=[run.id for run in runs],
        unplanned=unplanned,
        ignored=sorted(filled.keys() - Reply.model_fields.keys()),
    )


def _runs(lab: Lab, study: str, days: Mapping[str, date], source: str) -> list[Run]:
    config = drafts.log_studies(drafts.as_drafts(lab, lab.studies.keys() - {study}), [study])[study]
    lab.archive.refresh()
    edition = latest_edition(lab.archive, study)
    batch = next(iter(days), "")
    runs = [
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
        for run, day in days.items()
    ]
    every = lab.studies[study].every
    return list(in_their_editions(every, lab.archive.runs_of(study), runs)) if every else runs


def _unplanned(lab: Lab, study: Study, run: Run, named: set[str]) -> list[str]:
    if named:
        named -= {ask.slot.condition for ask in kind_named(study.kind).plan(study, run, StudyHistory(lab, study.name))}
    return sorted(named)
