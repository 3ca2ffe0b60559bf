"""What a materialization shows: counts, errors, spend and a preview."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import dagster as dg

from litmus_pipeline.executor.report import Report
from litmus_pipeline.record.events import Run
from litmus_pipeline.stages import Stages

Metadata = dict[str, Any]
PREVIEW_ROWS = 10
_CELL_CHARACTERS = 120
_SHOWN = ["study", "role", "item", "model", "outcome", "answer", "text", "cause", "cost_usd", "api"]


def preview(rows: Iterable[Mapping[str, object]]) -> dg.MetadataValue[Any]:
    """As a table and not as Markdown, so that a model's words stay text."""
    records = [
        dg.TableRecord({name: "" if cell is None else str(cell)[:_CELL_CHARACTERS] for name, cell in row.items()})
        for row, _ in zip(rows, range(PREVIEW_ROWS), strict=False)
    ]
    return dg.MetadataValue.table(records) if records else dg.MetadataValue.text("No rows.")


def of_work(before: Report, after: Report) -> Metadata:
    """What one step added to the run's report."""
    return {
        "replies": after.replies - before.replies,
        "errors": after.errors - before.errors,
        "unsent": after.unsent - before.unsent,
        "spent_usd": round(after.spent_usd - before.spent_usd, 6),
        "calls_of_unknown_cost": after.unknown_costs - before.unknown_costs,
        "budget_reached": after.budget_reached,
    }


def of_files(lab: Stages, runs: Sequence[Run]) -> Metadata:
    archive = lab.lab.archive
    rows = [
        {
            "run": run.id,
            "planned": sum(plan.slots for plan in archive.plans[run.id]),
            "settled": sum(sealed.settled for sealed in archive.segments[run.id]),
            "files": len(archive.segments[run.id]),
        }
        for run in runs
    ]
    records = sum(sealed.records for run in runs for sealed in archive.segments[run.id])
    return {"runs": len(runs), "dagster/partition_row_count": records, "preview": preview(rows)}


def of_calls(lab: Stages, runs: Sequence[Run], roles: Collection[str] | None = None) -> Metadata:
    calls = [call for run in runs for call in lab.store.table(run, _SHOWN).to_pylist()]
    calls = [call for call in calls if roles is None or call["role"] in roles]
    outcomes = [call["outcome"] for call in calls]
    return {
        "dagster/partition_row_count": len(calls),
        "replies": outcomes.count("reply"),
        "errors": outcomes.count("error"),
        "unsent": outcomes.count("unsent"),
        "simulated": sum(call["api"] == "simulated" for call in calls),
        "cost_usd": round(sum((call["cost_usd"] or 0.0 for call in calls), 0.0), 6),
        "preview": preview(calls),
    }
