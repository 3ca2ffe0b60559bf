"""Evaluate a check: give its rows to Great Expectations, and remember what passed so that it is not read again."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from msgspec import Struct

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.common.workers import on_two_cores
from litmus_pipeline.errors import CheckFailed

ROWS_AT_ONCE = 100_000  # bounds the memory that a long history takes
FAULTS_SHOWN = 5
_PARTS_A_JOB = 50
_CALLS_A_PART = 70  # take about as long to read as a part of a usual size does
_VALUE_CHARACTERS = 80


class CheckedPart(NamedTuple):
    """Rows that pass or fail together, such as those of one run."""

    name: str
    days: Collection[date]
    inputs: object  # changes whenever the rows may have
    read: Callable[[], pd.DataFrame]  # the column `where` names each row for the operator


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    suite: str
    parts: Callable[[RunStore], Iterable[CheckedPart]]
    summary: str  # a sentence, filled in with `rows` and the sum of each column of `counts`
    fix: str
    counts: Sequence[str] = ()
    blocking: bool = True


@dataclass
class CheckResult:
    check: Check
    faults: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    days: list[date] = field(default_factory=list)
    rows_read: int = 0  # the other rows passed earlier, and have not changed
    validation: Any = None  # Great Expectations' result for the first rows that failed, or else for the last

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def counted(self) -> str:
        label = " Of the {replies}, {simulated} are simulated." if self.counts.get("simulated") else ""
        return (self.check.summary + label).format_map({name: f"{count:,}" for name, count in self.counts.items()})

    @property
    def days_covered(self) -> str:
        return days_in_words(self.days)

    @property
    def message(self) -> str:
        """The first few faults, a line each."""
        more = len(self.faults) - FAULTS_SHOWN
        return "\n".join(self.faults[:FAULTS_SHOWN]) + (f" There are {more:,} more faults." if more > 0 else "")


def days_in_words(days: Collection[date]) -> str:
    if len(days) > 1:
        return f"{len(days):,} days, from {min(days)} to {max(days)}"
    return str(min(days)) if days else "no day"


class _PartResult(Struct, array_like=True):
    key: str
    passed: bool
    counts: dict[str, int]


def evaluate(
    check: Check, store: RunStore, days: Collection[date] = (), *, afresh: bool = False, only_new: bool = False
) -> CheckResult:
    """A blocking check covers all of history, so a fault shows until it is mended. A warning covers `days`, if given.

    Only what has no remembered pass is read, unless `afresh`. If that is nothing, the latest part is validated again
    so that there is a result to show, unless `only_new`.
    """
    before = store.cache.get(entry := f"checks/{check.name}", None, dict[str, _PartResult]) or {}
    parts = list(check.parts(store))
    known = {
        part.name: last for part in parts if not afresh and (last := before.get(part.name)) and last.key == _key(part)
    }
    if days and not check.blocking:
        parts = _recent(parts, set(days), known)
    result = CheckResult(check)
    _validate(result, [part for part in parts if not (part.name in known and known[part.name].passed)], known)
    with_rows = [part for part in parts if known[part.name].counts.get("rows")]
    if result.passed and not (result.rows_read or only_new):
        _validate(result, with_rows[-1:], known)
    result.faults = list(dict.fromkeys(result.faults))
    if known != before:
        store.cache.put(entry, None, known)
    totals: Counter[str] = Counter()
    for part in with_rows:
        totals.update(known[part.name].counts)
    result.counts = {name: totals[name] for name in ("rows", *check.counts)}
    result.days = sorted({day for part in parts for day in part.days})
    return result


def _key(part: CheckedPart) -> str:
    return fingerprint(part.inputs)[:16]


def _recent(parts: Sequence[CheckedPart], days: set[date], known: Collection[str]) -> list[CheckedPart]:
    """Those of `days` and those that are new, as after an import. Failing that, those of the latest day."""
    recent = [part for part in parts if part.name not in known or days.intersection(part.days)]
    latest = max((day for part in parts for day in part.days), default=None)
    return recent or [part for part in parts if latest in part.days]


def _validate(result: CheckResult, parts: Sequence[CheckedPart], known: dict[str, _PartResult]) -> None:
    """Add the faults of `parts` to `result`, and the outcome of each to `known`."""
    groups = [parts[start : start + _PARTS_A_JOB] for start in range(0, len(parts), _PARTS_A_JOB)]
    if groups[1:]:
        from litmus_pipeline.checks import suites

        suites.load()  # once for both processes
    jobs = [partial(_validated, result.check, group) for group in groups]
    for own in on_two_cores(jobs, calls=len(parts) * _CALLS_A_PART):
        known |= own.parts
        result.faults += own.faults
        result.rows_read += own.rows_read
        result.validation = _to_show(result.validation, own.validation)


@dataclass
class _Validated:
    parts: dict[str, _PartResult] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    rows_read: int = 0
    validation: Any = None


def _to_show(earlier: Any, later: Any) -> Any:
    return later if later is not None and (earlier is None or earlier.success) else earlier


def _validated(check: Check, parts: Iterable[CheckedPart]) -> _Validated:
    result, batch = _Validated(), dict[str, pd.DataFrame]()

    def validate_batch() -> None:
        for name, fault in _faults(check, result, pd.concat(batch, names=["part"]).reset_index("part")):
            result.parts[name].passed = False
            result.faults.append(fault)
        batch.clear()

    size = 0
    for part in parts:
        try:
            rows = part.read()
        except CheckFailed as unreadable:
            result.parts[part.name] = _PartResult(_key(part), False, {})
            result.faults.append(str(unreadable))
            continue
        counts = {"rows": len(rows)} | {name: int(rows[name].sum()) for name in check.counts if len(rows)}
        result.parts[part.name] = _PartResult(_key(part), True, counts)
        if len(rows):
            batch[part.name], size = rows, size + len(rows)
        if size >= ROWS_AT_ONCE:
            validate_batch()
            size = 0
    if batch:
        validate_batch()
    return result


def _faults(check: Check, result: _Validated, rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """For each part that has rows at fault, its name and its first fault in words."""
    from litmus_pipeline.checks import suites

    rows = rows.reset_index(drop=True)
    validation = suites.validate(check.suite, rows.drop(columns=["part", "where"]))
    result.rows_read += len(rows)
    result.validation = _to_show(result.validation, validation)
    named = set()
    for unmet in (each for each in validation.results if not each.success):
        expectation, positions = unmet.expectation_config, unmet.result.get("unexpected_index_list")
        if not positions:
            raise CheckFailed(f"{check.name}: Great Expectations could not evaluate {expectation.type}.")
        for name, wrong in rows.loc[positions].groupby("part", sort=False):
            if name in named:
                continue
            named.add(name)
            # A part stands or falls as one, but each model's warning is a finding of its own.
            for row in wrong.head(1 if check.blocking else len(wrong)).to_dict("records"):
                fault = expectation.meta["message"].format_map({key: _shown(cell) for key, cell in row.items()})
                more = f" ({len(wrong) - 1:,} more rows fail.)" if check.blocking and len(wrong) > 1 else ""
                yield str(name), f"{row['where']}: {fault}. {check.fix}{more}"


def _shown(value: Any) -> str:
    return "empty" if pd.isna(value) else str(value)[:_VALUE_CHARACTERS]
