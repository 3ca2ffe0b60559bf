"""`litmus status`."""

from pathlib import Path
from typing import Annotated

import msgspec
from typer import Option

from litmus_pipeline.cli.batches import show_batches
from litmus_pipeline.cli.options import JsonOption, LabOption
from litmus_pipeline.common.terminal import show, show_json, show_table
from litmus_pipeline.operations.status import RunStatus, batch_statuses, run_statuses
from litmus_pipeline.studies.loading import open_settings

LATEST = 20


def status(
    every: Annotated[bool, Option("--all", help=f"List every run, and not only the latest {LATEST}.")] = False,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Show the lab's runs, what they cost, and its open batches."""
    opened = open_settings(lab)
    runs, batches = run_statuses(opened), batch_statuses(opened)
    today = [run for run in runs if run.day == opened.today()]
    if as_json:
        totals = {"spent_usd": _usd(runs), "spent_today_usd": _usd(today), "head": opened.archive.log.head}
        show_json({"runs": msgspec.to_builtins(runs), "batches": msgspec.to_builtins(batches), **totals})
    elif not runs:
        show("No runs yet. `litmus check` shows what is due, and `litmus run` asks it.")
    else:
        listed = runs if every else runs[-LATEST:]
        rows = [(r.run, r.state, r.planned, r.replies, r.errors, r.unsent, _spend([r]), _note(r)) for r in listed]
        show_table(["run", "state", "planned", "replies", "errors", "unsent", "spent", "note"], rows)
        if len(listed) < len(runs):
            show(f"These are the latest {len(listed)} of {len(runs):,} runs. --all lists them all.")
        show(f"Spent on today's runs: {_spend(today)}. In all: {_spend(runs)}.")
        if batches:
            show("\nOpen batches, whose asks count as unsent until `litmus run` collects them:")
            show_batches(batches)


def _usd(runs: list[RunStatus]) -> float:
    return round(sum(run.spent_usd for run in runs), 9)


def _spend(runs: list[RunStatus]) -> str:
    if unknown := sum(run.unknown_costs for run in runs):
        return f"${_usd(runs):,.4f} + {unknown:,} of unknown cost" if _usd(runs) else "unknown"
    return f"${_usd(runs):,.4f}"


def _note(run: RunStatus) -> str:
    notes = [run.simulated and "simulated", run.source and f"imported from {run.source}", run.dropped_reason]
    return "; ".join(note for note in notes if note)
