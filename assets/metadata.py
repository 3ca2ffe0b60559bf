"""What Dagster shows of a materialization and of dbt's tests: counts, errors, dollars and a preview."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg
import msgspec

from litmus_pipeline.calls.arrow import values_of
from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.checks.call_rows import VOTE_ROLES
from litmus_pipeline.checks.evaluation import days_in_words
from litmus_pipeline.collecting.executor.report import Report
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, RecordOutline, Slot
from litmus_pipeline.resources.lab import LockedLab

Metadata = dict[str, Any]
PREVIEW_ROWS = 10
_CELL_CHARACTERS = 120
_SHOWN = ["study", "item", "model", "outcome", "answer", "text", "cause"]
_BREAKDOWN = ["replies", "errors", "unsent", "cost_usd", "simulated_usd"]


def preview(rows: Iterable[Mapping[str, object]]) -> dg.MetadataValue[Any]:
    return _table(islice(rows, PREVIEW_ROWS))


def _table(rows: Iterable[Mapping[str, object]]) -> dg.MetadataValue[Any]:
    """As a table and not as Markdown, so that a model's words stay text."""
    records = [dg.TableRecord({name: _cell(cell) for name, cell in row.items()}) for row in rows]
    return dg.MetadataValue.table(records) if records else dg.MetadataValue.text("No rows.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)[:_CELL_CHARACTERS]


def of_work(before: Report, after: Report) -> Metadata:
    """What one step did, to show beside the totals of its day."""
    return {
        "requests_in_this_step": after.requests - before.requests,
        "budget_reached": after.budget_reached,
    }


def column_schema(declared: dg.TableSchema | None, types: Mapping[str, str]) -> dg.TableSchema:
    """Every column that DuckDB has, with its type and its description from the dbt model, or else from columns.yaml."""
    own = {column.name: column.description for column in (declared.columns if declared else ())}
    columns = [dg.TableColumn(name, sql, own.get(name) or _common_columns().get(name)) for name, sql in types.items()]
    return dg.TableSchema(columns)


@cache
def _common_columns() -> dict[str, str]:
    return msgspec.yaml.decode(Path(__file__).with_name("columns.yaml").read_bytes(), type=dict[str, str])


def describe_dbt_test(node: Mapping[str, Any]) -> str:
    """In words, from the test's node in dbt's manifest."""
    generic = node.get("test_metadata") or {}
    if generic.get("name") == "grain":
        return f"No two rows have the same {', '.join(generic['kwargs']['columns'])}."
    column = f" on the column {node['column_name']}" if node.get("column_name") else ""
    return f"The dbt test {generic.get('name', node['name'])}{column} finds no row at fault."


def of_dbt_test(store: RunStore, failures: int, rows: int) -> Metadata:
    """`rows` are those of the tested table, which holds all of history."""
    return {
        "counted": f"Tested {rows:,} rows, and found {failures:,} faults.",
        "days_covered": days_in_words({run.day for run in store.archive.runs.values()}),
        "rows": rows,
        "faults": failures,
    }


class _CallTotals(NamedTuple):
    """Calls of one run that are alike."""

    role: str
    outcome: str
    simulated: bool
    has_cost: bool
    calls: int
    usd: float


def of_partition(lab: LockedLab, asset: str, runs: Sequence[Run]) -> Metadata:
    """The totals of the asset's own calls on one day or week, however many of Dagster's runs made them."""
    read, is_own = _ASSETS[asset]
    try:
        groups = [(run.study, each) for run in runs for each in read(lab.store, run) if is_own(each.role)]
        if asset in ("parsed_answers", "judge_votes"):
            rows = preview(_first_calls(lab.store, runs, is_own))
        else:
            rows = _table(_by_study_and_role(groups))
    except CheckFailed as damage:  # the checks stop the run, and name every such file
        return {"unreadable": str(damage)}
    totals = _totals([each for _, each in groups])
    return {"dagster/partition_row_count": totals.pop("calls"), **totals, "preview": rows}


def _totals(groups: Sequence[_CallTotals]) -> Metadata:
    def calls(is_counted: Callable[[_CallTotals], bool]) -> int:
        return sum(each.calls for each in groups if is_counted(each))

    return {
        "calls": calls(lambda each: True),
        "replies": calls(lambda each: each.outcome == "reply"),
        "errors": calls(lambda each: each.outcome == "error"),
        "unsent": calls(lambda each: each.outcome == "unsent"),
        "cost_usd": round(sum((each.usd for each in groups if not each.simulated), 0.0), 6),
        "replies_without_a_cost": calls(
            lambda each: each.outcome == "reply" and not (each.has_cost or each.simulated or each.role == "execution")
        ),
        "simulated_calls": calls(lambda each: each.simulated),
        "simulated_usd": round(sum((each.usd for each in groups if each.simulated), 0.0), 6),
    }


def _by_study_and_role(groups: Sequence[tuple[str, _CallTotals]]) -> Iterator[Metadata]:
    for study, role in sorted({(study, each.role) for study, each in groups}):
        totals = _totals([each for name, each in groups if (name, each.role) == (study, role)])
        yield {"study": study, "role": role, **{name: totals[name] for name in _BREAKDOWN}}


def _first_calls(store: RunStore, runs: Sequence[Run], is_own: Callable[[str], bool]) -> Iterator[Metadata]:
    for run in runs:
        for table in store.parts(run, ["role", *_SHOWN]):
            own = (place for place, role in enumerate(values_of(table["role"])) if is_own(role))
            yield from (row for place in own for row in table.slice(place, 1).select(_SHOWN).to_pylist())


def _from_originals(store: RunStore, run: Run) -> list[_CallTotals]:
    """Four assets show these before anything is parsed, so they are kept."""
    archive, entry = store.archive, f"original totals/{run.id}"
    inputs = [archive.plans[run.id], archive.segments[run.id]]
    if (totals := store.cache.get(entry, inputs, list[_CallTotals])) is None:
        calls: dict[Slot, tuple[str, str, float | None]] = dict.fromkeys(archive.slots(run.id), ("unsent", "", None))
        files = (archive.read_original(sealed, RecordOutline) for sealed in archive.segments[run.id])
        for record in chain.from_iterable(files):
            outcome, _, usd = calls.get(record.slot, ("unsent", "", None))
            usd = usd if record.cost_usd is None else (usd or 0.0) + record.cost_usd
            calls[record.slot] = (outcome if record.outcome == "unsent" else record.outcome, record.api, usd)
        store.cache.put(entry, inputs, totals := _grouped((slot.role, *call) for slot, call in calls.items()))
    return totals


def _from_parsed(store: RunStore, run: Run) -> list[_CallTotals]:
    columns = store.table(run, ["role", "outcome", "api", "cost_usd"]).columns
    return _grouped(zip(*map(values_of, columns), strict=True))


def _grouped(calls: Iterable[tuple[str, str, str, float | None]]) -> list[_CallTotals]:
    costs: dict[tuple[str, str, bool, bool], list[float]] = {}
    for role, outcome, api, usd in calls:
        costs.setdefault((role, outcome, api == "simulated", usd is not None), []).append(usd or 0.0)
    return [_CallTotals(*key, len(each), sum(each)) for key, each in costs.items()]


def _is_ask(role: str) -> bool:
    return role not in REVIEW_ROLES


# For each partitioned asset: where its totals come from, and which roles they count.
_ASSETS: Mapping[str, tuple[Callable[[RunStore, Run], list[_CallTotals]], Callable[[str], bool]]] = {
    "raw_asks": (_from_originals, _is_ask),
    "archived_asks": (_from_originals, _is_ask),
    "raw_votes": (_from_originals, lambda role: role in VOTE_ROLES),
    "executions": (_from_originals, lambda role: role == "execution"),
    "redacted_asks": (_from_originals, lambda role: True),
    "parsed_answers": (_from_parsed, _is_ask),
    "judge_votes": (_from_parsed, lambda role: role in VOTE_ROLES),
    "scored_replies": (_from_parsed, lambda role: True),
}
