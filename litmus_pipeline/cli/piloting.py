"""`litmus pilot`."""

import math
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Exit, Option

from litmus_pipeline.cli.options import JsonOption, LabOption
from litmus_pipeline.collecting.piloting.pilot import run_pilot
from litmus_pipeline.collecting.piloting.summary import PilotSummary
from litmus_pipeline.collecting.progress import progress_bar
from litmus_pipeline.common.terminal import say, show, show_json, show_table
from litmus_pipeline.errors import BadInput
from litmus_pipeline.publishing.pilot import write_page
from litmus_pipeline.studies.loading import load_lab

MOST_QUESTIONS = 1000


def pilot(
    study: Annotated[str, Argument(metavar="STUDY", help="The study to try.")],
    sample: Annotated[int, Option(metavar="N", min=1, max=MOST_QUESTIONS, help="How many questions to ask.")] = 5,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**48, help="Another seed draws other questions.")] = 0,
    max_usd: Annotated[float | None, Option(metavar="X", min=0, help="The most that this command may spend.")] = None,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Try a sample of a study in private, and project its cost. Another pilot pays only for what changed."""
    if max_usd is not None and not math.isfinite(max_usd):
        raise BadInput("--max-usd needs an amount in US dollars, such as 2.50.")
    opened = load_lab(lab, tolerant=True)
    for notice in opened.notices_of([study]):
        say(notice, "yellow")
    with progress_bar() as watcher:
        done = run_pilot(opened, study, sample, seed, max_usd, watcher)
    page = write_page(opened, summary := PilotSummary.of(opened, done))
    if as_json:
        figures = {"spent_usd": done.report.spent_usd, "unknown_costs": done.report.unknown_costs}
        found = msgspec.to_builtins({"models": summary.flaws, "projection": summary.projection})
        show_json({"study": study, "page": str(page), **summary.asks, **figures, **found})
    else:
        _show(summary, page)
    for note in (*done.report.notes, *done.notes):
        say(note)
    for stop in done.report.stops:
        say(stop, "yellow")
    if done.unsent or done.report.stops:
        raise Exit(1)


def _show(summary: PilotSummary, page: Path) -> None:
    for line in summary.opening():
        show(line)
    for table in filter(None, (summary.flaws_table(), summary.cost_table())):
        show("")
        show_table(table.headings, table.rows)
    show("")
    for line in summary.cost():
        show(line)
    show(f"The prompts and replies are in {page}")
