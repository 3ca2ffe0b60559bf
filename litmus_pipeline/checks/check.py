"""The sorts of check. Each gives a frame to a Great Expectations suite, and returns what failed, by run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import msgspec
import pandas as pd

from litmus_pipeline.checks import expectations, reconcile
from litmus_pipeline.checks.expectations import NoVerdict, Unmet
from litmus_pipeline.checks.reconcile import Runs
from litmus_pipeline.common.files import fingerprint, sha256_of_file, write_whole
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.store import REBUILD, RunStore
from litmus_pipeline.record.events import Run
from litmus_pipeline.warehouse.building import cache_of

RUNS_AT_ONCE = 50  # bounds the memory that a long history takes
ROWS_NAMED = 5
_VALUE_CHARACTERS = 80


class Fault(NamedTuple):
    check: str
    run: str  # empty for a file or a table that belongs to no run
    message: str


def require(faults: Iterable[Fault]) -> None:
    for fault in faults:
        raise CheckFailed(fault.message)


@dataclass(frozen=True)
class Check(ABC):
    name: str
    blocking: ClassVar[bool] = True

    @property
    @abstractmethod
    def description(self) -> str | None: ...

    def faults(self, store: RunStore, runs: Runs = None, *, screen: bool = False) -> list[Fault]:
        """At most one for each run. `screen` gives the same faults, and spares the suite what plainly passes."""
        try:
            return list(self._faults(store, runs, screen))
        except NoVerdict:
            raise
        except CheckFailed as error:  # a file could not be read
            chosen = _or_all(store, runs)
            if len(chosen) == 1:
                return [Fault(self.name, chosen[0].id, str(error))]
            each = [fault for run in chosen for fault in self.faults(store, [run], screen=screen)]
            return each or [Fault(self.name, "", str(error))]

    @abstractmethod
    def _faults(self, store: RunStore, runs: Runs, screen: bool) -> Iterator[Fault]: ...

    @abstractmethod
    def _describe(self, unmet: Unmet, rows: pd.DataFrame) -> str: ...

    def validate(self, suite: str, frame: pd.DataFrame) -> Iterator[Fault]:
        """The library lists only so many rows at fault, so the runs that it did not name are validated again."""
        frame = frame.reset_index(drop=True)
        while not frame.empty and (failed := expectations.validate(suite, frame.drop(columns="subject"))):
            unmet = failed[0]
            if not unmet.rows:
                raise NoVerdict(f"{self.name}: Great Expectations could not evaluate {unmet.expectation}.")
            wrong = frame.loc[unmet.rows]
            for run, rows in wrong.groupby("run", sort=False):
                yield Fault(self.name, str(run), f"{self._describe(unmet, rows)} [{self.name}: {unmet.expectation}]")
            frame = frame[~frame["run"].isin(wrong["run"])]


@dataclass(frozen=True)
class Reconciliation(Check):
    """Figures that were counted in two ways, and must agree."""

    figures: Callable[[RunStore, Runs], pd.DataFrame]

    @property
    def description(self) -> str | None:
        return self.figures.__doc__

    def _faults(self, store: RunStore, runs: Runs, screen: bool) -> Iterator[Fault]:
        frame = self.figures(store, runs)
        return self.validate("agreement", reconcile.disagreements(frame) if screen else frame)

    def _describe(self, unmet: Unmet, rows: pd.DataFrame) -> str:
        return reconcile.mismatch(rows) or unmet.description


@dataclass(frozen=True)
class Validation(Check):
    """A suite over a stage's own rows. A run that has passed is not read again while its `contents` are the same."""

    suite: str
    rows: Callable[[RunStore, Sequence[Run]], pd.DataFrame]
    contents: Callable[[RunStore, Run], object]
    fix: str

    @property
    def description(self) -> str | None:
        return self.rows.__doc__

    def _faults(self, store: RunStore, runs: Runs, screen: bool) -> Iterator[Fault]:
        path = cache_of(store) / "validated" / f"{self.name}.json"
        passed = _passed(path)
        # A dropped run counts nowhere, so dropping one is the way past originals that can never pass.
        counted = [run for run in _or_all(store, runs) if run.id not in store.archive.dropped]
        keys = {run.id: fingerprint([_suites_version(), self.contents(store, run)])[:16] for run in counted}
        waiting = [run for run in counted if passed.get(run.id) != keys[run.id]]
        for start in range(0, len(waiting), RUNS_AT_ONCE):
            some = waiting[start : start + RUNS_AT_ONCE]
            faults = {fault.run: fault for fault in self.validate(self.suite, self.rows(store, some))}
            passed |= {run.id: keys[run.id] for run in some if run.id not in faults}
            yield from faults.values()
        if waiting:
            write_whole(path, msgspec.json.encode(passed), durable=False)

    def _describe(self, unmet: Unmet, rows: pd.DataFrame) -> str:
        return _first_at_fault(unmet, rows, self.fix)


@dataclass(frozen=True)
class TableValidation(Check):
    """A suite over a table of the warehouse, which covers all runs."""

    suite: str
    rows: Callable[[RunStore], pd.DataFrame]

    @property
    def description(self) -> str | None:
        return self.rows.__doc__

    def _faults(self, store: RunStore, runs: Runs, screen: bool) -> Iterator[Fault]:
        return self.validate(self.suite, self.rows(store))

    def _describe(self, unmet: Unmet, rows: pd.DataFrame) -> str:
        return _first_at_fault(unmet, rows, REBUILD)


@dataclass(frozen=True)
class ShareWarning(Check):
    """A share of each model's replies that should be small. A large one is a finding, so it blocks nothing."""

    shares: Callable[[RunStore, Sequence[Run]], pd.DataFrame]
    advice: str
    blocking: ClassVar[bool] = False

    @property
    def description(self) -> str | None:
        return self.shares.__doc__

    def _faults(self, store: RunStore, runs: Runs, screen: bool) -> Iterator[Fault]:
        counted = [run for run in _or_all(store, runs) if run.id not in store.archive.dropped]
        for start in range(0, len(counted), RUNS_AT_ONCE):
            shares = self.shares(store, counted[start : start + RUNS_AT_ONCE])
            yield from self.validate("shares", shares[shares["share"] != 0] if screen else shares)

    def _describe(self, unmet: Unmet, rows: pd.DataFrame) -> str:
        more = f"; and {len(rows) - ROWS_NAMED} more" if len(rows) > ROWS_NAMED else ""
        return f"{'; '.join(rows['subject'][:ROWS_NAMED])}{more}. That is {unmet.description}. {self.advice}"


def _first_at_fault(unmet: Unmet, rows: pd.DataFrame, fix: str) -> str:
    first = rows.iloc[0]
    values = " and ".join(f"{column} is {_shown(first[column])}" for column in unmet.columns)
    more = f" ({len(rows) - 1} more rows fail.)" if len(rows) > 1 else ""
    return f"{first['subject']}: {unmet.description}, but {values}. {fix}{more}"


def _or_all(store: RunStore, runs: Runs) -> Sequence[Run]:
    return list(store.archive.runs.values()) if runs is None else runs


def _shown(value: Any) -> str:
    return "empty" if pd.isna(value) else str(value)[:_VALUE_CHARACTERS]


def _passed(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


@cache
def _suites_version() -> str:
    return sha256_of_file(expectations.SUITES)
