"""`litmus status`."""

from pathlib import Path
from typing import Annotated

import msgspec
from typer import Option

from litmus_pipeline.cli.batches import show_batches
from litmus_pipeline.cli.options import JsonOption, LabOption
from litmus_pipeline.common.terminal import show, show_json, show_table
from litmus_pipeline.operations.bill import Bill, BillTotal, bill_of
from litmus_pipeline.operations.status import RunStatus, batch_statuses, run_statuses
from litmus_pipeline.studies.loading import open_settings

LATEST = 20
LATEST_MONTHS = 2


def status(
    every: Annotated[
        bool, Option("--all", help=f"List every run and month, and not only the latest {LATEST} and {LATEST_MONTHS}.")
    ] = False,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Show the lab's runs, its open batches, and its spending by month, study, model and role."""
    opened = open_settings(lab)
    runs, batches = run_statuses(opened, None if every or as_json else LATEST), batch_statuses(opened)
    if as_json:
        bill = bill_of(opened)
        totals = {"spent_usd": bill.total.counted_usd, "spent_today_usd": bill.today.counted_usd}
        found = msgspec.to_builtins({"runs": runs, "batches": batches, "bill": bill})
        show_json(found | totals | {"head": opened.archive.log.head})
        return
    if runs:
        rows = [(r.run, r.state, r.planned, r.replies, r.errors, r.unsent, _spend(r), _note(r)) for r in runs]
        show_table(["run", "state", "planned", "replies", "errors", "unsent", "spent", "note"], rows)
        if len(runs) < (total := len(opened.archive.runs)):
            show(f"These are the latest {len(runs)} of {total:,} runs. --all lists them all.")
    else:
        show("No runs yet. `litmus check` shows what is due, and `litmus run` asks it.")
    if batches:
        show("\nOpen batches, whose asks count as unsent until `litmus run` collects them:")
        show_batches(batches)
    if (bill := bill_of(opened)).rows:
        _show_bill(bill, every)


def _show_bill(bill: Bill, every: bool) -> None:
    months = list(bill.months) if every else list(bill.months)[-LATEST_MONTHS:]
    rows = [
        (row.month, row.study or "-", row.model, row.route, row.role + " (pilot)" * row.pilot, row.calls, _bill(row))
        for row in bill.rows
        if row.month in months
    ]
    show("")
    show_table(["month", "study", "model", "route", "role", "calls", "spent"], rows)
    if len(months) < len(bill.months):
        show(f"These are the latest {len(months)} of {len(bill.months)} months. --all lists them all.")
    for month in months:
        show(f"Spent in {month}: {_bill(bill.months[month])}.")
    show(f"Spent today: {_bill(bill.today)}. In all: {_bill(bill.total)}.")


def _bill(total: BillTotal) -> str:
    notes = [
        total.held_usd and f"${total.held_usd:,.4f} of it reserved",
        total.simulated_usd and f"simulated: ${total.simulated_usd:,.4f}",
    ]
    return _dollars(total.counted_usd, total.unknown_costs) + "".join(f" ({note})" for note in notes if note)


def _spend(run: RunStatus) -> str:
    return _dollars(run.spent_usd, run.unknown_costs)


def _dollars(usd: float, unknown: int) -> str:
    known = "under $0.0001" if 0 < usd < 0.00005 else f"${usd:,.4f}"
    if unknown:
        return f"{known} + {unknown:,} of unknown cost" if usd else "unknown"
    return known


def _note(run: RunStatus) -> str:
    notes = [run.simulated and "simulated", run.source and f"imported from {run.source}", run.dropped_reason]
    return "; ".join(note for note in notes if note)
