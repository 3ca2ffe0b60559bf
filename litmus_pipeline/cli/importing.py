"""`litmus import`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.collecting.importing import ImportSummary, import_files
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.studies.loading import load_lab


def import_(
    study: Annotated[str, Argument(help="The study that the replies belong to.")],
    file: Annotated[
        Path,
        Argument(help="Replies as CSV, TSV, xlsx, JSON or JSONL, an Inspect AI log, or lm-evaluation-harness samples."),
    ],
    votes: Annotated[Path | None, Option(metavar="FILE", help="Rubric votes or arena ballots on the replies.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model of every reply in the file.")] = None,
    repeat_from: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that numbers the repeats, if it is not `repeat`.")
    ] = None,
    repeat_offset: Annotated[
        int, Option(metavar="N", min=0, max=1_000_000, help="Add N to each repeat, to join a file to an earlier one.")
    ] = 0,
    lab: LabOption = Path(),
) -> None:
    """Take in replies that were recorded elsewhere, one run per day. The same file twice adds nothing."""
    opened = load_lab(lab)
    for notice in opened.notices_of([study]):
        say(notice, "yellow")
    summary = import_files(
        opened, study, file, votes, model=model, repeat_from=repeat_from, repeat_offset=repeat_offset
    )
    show("\n".join(_report(study, summary)))


def _report(study: str, summary: ImportSummary) -> Iterator[str]:
    if not (summary.replies or summary.errors or summary.votes):
        yield f"Nothing to import: {study} already holds {_some(summary.known, 'row')}, which is all of them."
        return
    added = [_some(summary.replies, "reply", "replies"), _some(summary.errors, "error")]
    yield f"Imported into {study}: {', '.join([*added, _some(summary.votes, 'vote')] if summary.votes else added)}."
    if runs := summary.runs:
        yield f"Opened {_some(len(runs), 'run')}: {runs[0]}{f' to {runs[-1]}' if runs[1:] else ''}."
    if summary.known:
        yield f"Skipped {_some(summary.known, 'row')} that the study already held."
    if summary.undated:
        yield f"Filed {_some(summary.undated, 'undated row')} under today."
    if summary.empty:
        yield f"Took {_some(summary.empty, 'row')} with no text and no error as empty replies."
    if invalid := summary.invalid:
        yield f"Kept {_some(len(invalid), 'invalid vote')}, which will abstain. The first is at {invalid[0]}."
    if unplanned := summary.unplanned:
        yield f"Kept {_some(len(unplanned), 'condition')} that the study does not ask, such as {quoted(unplanned[0])}."
    if summary.ignored:
        yield f"Columns left out: {', '.join(map(quoted, summary.ignored))}."
    yield "Run `litmus publish` to put them on the site."


def _some(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
