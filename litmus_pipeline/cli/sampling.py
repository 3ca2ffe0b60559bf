"""`litmus sample`."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.common.terminal import show
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.labels import Labelled, draw, heading, replies_among
from litmus_pipeline.record.events import Sampled
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import chosen_studies, load_lab


def sample(
    study: Annotated[str, Argument(help="A rubric or counts study.")],
    size: Annotated[int, Option(min=1, metavar="N", help="How many replies to draw, over all models.")],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write. It must not exist.")],
    seed: Annotated[int, Option(min=0, max=2**53, help="The same seed draws the same replies.")] = 0,
    edition: Annotated[int | None, Option(min=1, metavar="N", help="Draw from this edition alone.")] = None,
    lab: LabOption = Path(),
) -> None:
    """Draw replies at random for people to label, with no model, condition or vote shown. The draw is logged."""
    opened = load_lab(lab, tolerant=True)
    [chosen] = chosen_studies(opened, [study])
    kind = kind_named(chosen.kind)
    if not isinstance(kind, Labelled):
        raise BadInput(f"a {chosen.kind} study takes no labels. Name a rubric or counts study.")
    if out.exists():
        raise BadInput("this file exists, and may hold labels. Give --out another name.", Where(out))
    with opened.locked():
        history = StudyHistory(opened, study)
        editions = sorted({run.edition for run in history.runs})
        if editions and edition not in (None, *editions):
            raise BadInput(f"study {study!r} has no edition {edition}. Use one of: {', '.join(map(str, editions))}.")
        frame = (run for run in history.runs if edition in (None, run.edition))
        replies = [reply for run in frame for reply in replies_among(history.calls(run)) if not reply.replaced]
        if not replies:
            raise BadInput(f"study {study!r} has no replies yet. Run it, or import some.")
        drawn, fields = draw(replies, size, seed), kind.label_fields(chosen)
        writer = csv.writer(sheet := io.StringIO())
        writer.writerow(["reply", "question", "text", *(_as_text(heading(field)) for field in fields), "by"])
        for reply in drawn:
            shown = (kind.label_question(chosen, reply), reply.text)
            writer.writerow([reply.id, *map(_as_text, shown), *[""] * len(fields), ""])
        write_whole(out, sheet.getvalue().encode("utf-8-sig"))
        runs = dict(Counter(reply.run for reply in replies))
        event = Sampled(study=study, seed=seed, runs=runs, replies=tuple(reply.id for reply in drawn))
        if event not in opened.archive.log.events(Sampled):
            opened.archive.append(event)
    show(f"Wrote {len(drawn):,} of {len(replies):,} replies to {out}. Fill it in from the top, skipping no row:")
    for field, values in {**fields, "by": "the labeller's name, which is published"}.items():
        show(f"  {heading(field) if field in fields else field}: {values}")
    show(f"Then put it beside the study, add `labels: {out.name}` to study.yaml, and run `litmus publish`.")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that opens as a formula does, so any that opens with a sign gets an apostrophe."""
    return f"'{cell}" if re.match(r"\W*[=+\-@\uff1d\uff0b\uff0d\uff20\t\r]", cell) else cell
