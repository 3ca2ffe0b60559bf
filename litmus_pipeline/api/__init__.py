"""A lab from Python. Each method calls the function that its command calls."""

import tempfile
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pandas as pd

from litmus_pipeline.api.frames import json_lines, naming_rows, write_study
from litmus_pipeline.collecting.collector import RunOptions
from litmus_pipeline.collecting.importing import ImportSummary, import_files
from litmus_pipeline.common.terminal import say
from litmus_pipeline.operations.bill import BillRow, bill_of
from litmus_pipeline.operations.checking import LabCheck, check_lab
from litmus_pipeline.orchestration.running import PublishResult, RunResult, publish_studies, run_studies
from litmus_pipeline.publishing.dataframes import query_tables, read_table
from litmus_pipeline.studies.loading import load_lab, open_settings

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from litmus_pipeline.operations.releasing import ReleaseFile

__all__ = ["ImportSummary", "LabCheck", "LabClient", "PublishResult", "RunResult"]

# dbt keeps its state in globals and in the environment, so a process can build only one lab at a time.
_BUILDING = threading.Lock()


@dataclass(frozen=True)
class LabClient:
    """What `litmus_pipeline.open_lab` gives. Every call reads the lab's files anew, as a command does.

    Input that must be mended raises `errors.BadInput`. Files or totals that do not agree raise `errors.CheckFailed`.
    """

    root: Path

    def check(self, studies: str | Sequence[str] = (), *, live: bool = False, again: bool = False) -> LabCheck:
        """Validate the lab, and give the calls that are due and their cost. It sends nothing, unless `live`."""
        return check_lab(load_lab(self.root), _names(studies), live=live, again=again)

    def run(self, studies: str | Sequence[str] = (), *, max_usd: float | None = None, again: bool = False) -> RunResult:
        """Ask what is due, and publish. An interrupt records the calls in flight, then raises `errors.Interrupted`."""
        with _building():
            return run_studies(self.root, RunOptions(_names(studies), again, max_usd))

    def publish(self, *, full: bool = False) -> PublishResult:
        """Rebuild the site from the lab's files, without a call. `full` ignores every cache."""
        with _building():
            return publish_studies(self.root, full=full)

    def release(self, study: str, out: str | Path) -> "ReleaseFile":
        """Freeze one study, as last published, in the zip file `out`. The result's `notes` are worth reading first."""
        from litmus_pipeline.operations.releasing import release_study

        with _building():
            return release_study(load_lab(self.root, tolerant=True), study, Path(out))

    def write_study(self, study: str, questions: pd.DataFrame, **settings: object) -> Path:
        """Write a study's folder from its questions and the settings of a `study.yaml`, and return that folder.

        It replaces only a study that it wrote itself. A study that is not valid leaves the lab as it was.
        """
        return write_study(self.root, study, questions, settings)

    def import_replies(
        self,
        study: str,
        frame: pd.DataFrame,
        *,
        votes: pd.DataFrame | None = None,
        model: str | None = None,
        repeat_from: str | None = None,
        repeat_offset: int = 0,
    ) -> ImportSummary:
        """Take in replies that were recorded elsewhere, with the columns and options of `litmus import`.

        The same rows twice add nothing. `publish` puts them in the tables.
        """
        lab = load_lab(self.root)
        for notice in lab.notices_of([study]):
            say(notice, "yellow")
        with tempfile.TemporaryDirectory(prefix="litmus-import-") as folder:
            replies, ballots = Path(folder, "dataframe.jsonl"), Path(folder, "dataframe-of-votes.jsonl")
            replies.write_bytes(json_lines(frame))
            if votes is not None:
                ballots.write_bytes(json_lines(votes))
            with naming_rows(replies, "replies"), naming_rows(ballots, "votes"):
                return import_files(
                    lab,
                    study,
                    replies,
                    None if votes is None else ballots,
                    model=model,
                    repeat_from=repeat_from,
                    repeat_offset=repeat_offset,
                )

    def table(self, study: str, name: str) -> pd.DataFrame:
        """One of a study's tables, as last published."""
        return read_table(self.root, study, name)

    def sql(self, query: str) -> pd.DataFrame:
        """A DuckDB `select` over the published tables. Each holds every study's rows, with a column `study`."""
        return query_tables(self.root, query)

    def figure(self, study: str, name: str) -> "go.Figure":
        """One of a study's charts, as last published. A wrong name raises an error that lists the right ones."""
        from litmus_pipeline.publishing.figures import published_figure

        return published_figure(self.root, study, name)

    def bill(self) -> pd.DataFrame:
        """The lab's spending by month, study, model and role, as `litmus status` gives it. It is never published."""
        rows = map(msgspec.structs.asdict, bill_of(open_settings(self.root)).rows)
        return pd.DataFrame(rows, columns=list(BillRow.__struct_fields__)).astype({"cost_usd": float})


@contextmanager
def _building() -> Iterator[None]:
    # Dagster makes an event loop that Litmus never uses. It cannot tidy that up while a notebook's own is running.
    warnings.filterwarnings("ignore", "coroutine 'BaseEventLoop.shutdown_asyncgens' was never awaited")
    with _BUILDING:
        yield


def _names(studies: str | Sequence[str]) -> list[str]:
    return [studies] if isinstance(studies, str) else list(studies)
