"""What a materialization shows: counts, errors, spend and a preview."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import dagster as dg
import pyarrow.compute as pc

from litmus_pipeline.assets.partitions import runs_by_partition
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.record.events import Cadence, Run
from litmus_pipeline.resources.stages import Stages

Metadata = dict[str, Any]
PREVIEW_ROWS = 10
_CELL_CHARACTERS = 120
_SHOWN = ["study", "item", "model", "outcome", "answer", "text", "cause"]


def preview(rows: Iterable[Mapping[str, object]]) -> dg.MetadataValue[Any]:
    """As a table and not as Markdown, so that a model's words stay text."""
    records = [
        dg.TableRecord({name: _cell(cell) for name, cell in row.items()})
        for row, _ in zip(rows, range(PREVIEW_ROWS), strict=False)
    ]
    return dg.MetadataValue.table(records) if records else dg.MetadataValue.text("No rows.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)[:_CELL_CHARACTERS]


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


def by_partition(
    context: dg.AssetExecutionContext,
    lab: Stages,
    describe: Callable[[Stages, Sequence[Run]], Metadata],
    work: Metadata | None = None,
    cadence: Cadence | None = None,
) -> dg.MaterializeResult[None]:
    """Each partition of a backfill shows its own figures. `work` is the whole step's, and stands on the last one."""
    runs, own = runs_by_partition(lab, cadence), context.partition_keys
    # A stage also brings up to date the days that Dagster has not seen, as after an import or a restore.
    for key in sorted(runs.keys() - {*own, *context.instance.get_materialized_partitions(context.asset_key)}):
        context.log_event(dg.AssetMaterialization(context.asset_key, metadata=describe(lab, runs[key]), partition=key))
    for key in own:
        shown = describe(lab, runs.get(key, []))
        context.add_asset_metadata((work or {}) | shown if key == max(own) else shown, partition_key=key)
    return dg.MaterializeResult()


def of_plans(lab: Stages, runs: Sequence[Run]) -> Metadata:
    archive = lab.lab.archive
    rows = (
        {
            "run": run.id,
            "planned": sum(plan.slots for plan in archive.plans[run.id]),
            "settled": sum(sealed.settled for sealed in archive.segments[run.id]),
            "files": len(archive.segments[run.id]),
        }
        for run in runs
    )
    return {"preview": preview(rows)}


def of_files(lab: Stages, runs: Sequence[Run]) -> Metadata:
    records = sum(sealed.records for run in runs for sealed in lab.lab.archive.segments[run.id])
    return {"runs": len(runs), "dagster/partition_row_count": records} | of_plans(lab, runs)


def of_votes(lab: Stages, runs: Sequence[Run]) -> Metadata:
    return of_calls(lab, runs, ["judge", "reader"])


def of_calls(lab: Stages, runs: Sequence[Run], roles: Sequence[str] = ()) -> Metadata:
    tables = [lab.store.table(run, [*_SHOWN, "role", "api", "cost_usd"]) for run in runs]
    if roles:
        tables = [table.filter(pc.field("role").isin(roles)) for table in tables]
    outcomes, apis, costs = (
        [cell for table in tables for cell in table[name].to_pylist()] for name in ("outcome", "api", "cost_usd")
    )
    known = [cost for cost in costs if cost is not None]
    return {
        "dagster/partition_row_count": len(outcomes),
        "replies": outcomes.count("reply"),
        "errors": outcomes.count("error"),
        "unsent": outcomes.count("unsent"),
        "simulated": apis.count("simulated"),
        "cost_usd": round(sum(known, 0.0), 6),
        "replies_without_a_cost": list(zip(outcomes, costs, strict=True)).count(("reply", None)),
        "preview": preview(row for table in tables for row in table.select(_SHOWN).slice(0, PREVIEW_ROWS).to_pylist()),
    }
