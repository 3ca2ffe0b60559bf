"""A study's loaded facts, as a kind reads them to work out its intervals and tests."""

from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection

from litmus_pipeline.calls.store import StoredHistory
from litmus_pipeline.kinds.labels import replies_among
from litmus_pipeline.record.events import Sampled
from litmus_pipeline.record.types import Call

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_AT_ONCE = 50_000
_CODED = pa.dictionary(pa.int32(), pa.string())
_ANSWERS = """
    select id as call, edition, item, model, route, condition, turn, "order", answer
    from facts.calls inner join facts.runs using (study, run)
    where study = ? and role = 'answer' and dropped_reason is null and not replaced
    order by all
"""


class LoadedEvidence:
    """A kind's `Evidence`. Rows come sorted, so that no sum depends on the order in which they were loaded."""

    def __init__(self, history: StoredHistory, warehouse: DuckDBPyConnection) -> None:
        self._history = history
        self._warehouse = warehouse
        self.samples = [sample for sample in history.archive.log.events(Sampled) if sample.study == history.name]

    def answers(self) -> "DataFrame":
        return self._frame(_ANSWERS)

    def facts(self, name: str, *columns: str) -> "DataFrame":
        listed = ", ".join(f'"{column}"' for column in columns) or "* exclude (study)"
        query = f'select {listed} from facts."{name}" where study = ? order by all'
        if not columns:
            return self._frame(query)
        reader = self._warehouse.sql(query, params=[self._history.name]).to_arrow_reader(_ROWS_AT_ONCE)
        coded = pa.schema(each.with_type(_CODED) if each.type == pa.string() else each for each in reader.schema)
        frame: DataFrame = pa.Table.from_batches((batch.cast(coded) for batch in reader), coded).to_pandas()
        for column in frame.select_dtypes("category").columns:
            frame[column] = frame[column].cat.set_categories(sorted(frame[column].cat.categories))
        return frame

    def replies(self) -> tuple[dict[str, Call], dict[str, int]]:
        runs = self._history.runs
        calls = (call for run in runs for call in self._history.calls(run) if not call.replaced)
        replies = {reply.id: reply for reply in replies_among(calls)}
        return replies, {run.id: run.edition for run in runs}

    def _frame(self, query: str) -> "DataFrame":
        frame: DataFrame = self._warehouse.sql(query, params=[self._history.name]).to_arrow_table().to_pandas()
        return frame
