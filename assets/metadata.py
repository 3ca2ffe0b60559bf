"""What a materialization shows: counts, errors, spend and a preview."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import dagster as dg
import pyarrow as pa

from litmus_pipeline.checks.frames import VOTE_ROLES
from litmus_pipeline.checks.survey import Survey
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES
from litmus_pipeline.resources.lab import LockedLab
from litmus_pipeline.warehouse.building import cache_of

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


def of_partition(lab: LockedLab, stage: str, runs: Sequence[Run]) -> Metadata:
    """Each stage counts only its own roles, so that its figures stay the same when a later stage adds to a run."""
    describe, is_own = _STAGES[stage]
    return describe(lab.store, runs, is_own)


def _of_records(store: RunStore, runs: Sequence[Run], is_own: Callable[[str], bool]) -> Metadata:
    rows = []
    with Survey(cache_of(store)) as survey:
        for sealed in (sealed for run in runs for sealed in store.archive.segments[run.id]):
            roles = survey.look(store.archive.root / sealed.file, segment=True).roles
            if records := sum(count for role, count in roles.items() if is_own(role)):
                rows.append((sealed.file, records))
    return {
        "dagster/partition_row_count": sum(records for _, records in rows),
        "runs": len(runs),
        "preview": preview({"file": file, "records": records} for file, records in rows),
    }


def _of_calls(store: RunStore, runs: Sequence[Run], is_own: Callable[[str], bool]) -> Metadata:
    tables = [store.table(run, [*_SHOWN, "role", "api", "cost_usd"]) for run in runs]
    tables = [table.filter(pa.array(map(is_own, table["role"].to_pylist()), pa.bool_())) for table in tables]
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


def _is_ask(role: str) -> bool:
    return role not in REVIEW_ROLES


_STAGES: Mapping[str, tuple[Callable[..., Metadata], Callable[[str], bool]]] = {
    "raw_asks": (_of_records, _is_ask),
    "archived_asks": (_of_records, _is_ask),
    "redacted_asks": (_of_records, _is_ask),
    "parsed_answers": (_of_calls, _is_ask),
    "raw_votes": (_of_records, lambda role: role in VOTE_ROLES),
    "executions": (_of_records, lambda role: role == "execution"),
    "judge_votes": (_of_calls, lambda role: role in VOTE_ROLES),
    "scored_replies": (_of_calls, _is_ask),
}
