"""Which reader a file of replies needs."""

from pathlib import Path

from litmus_pipeline.collecting.importing.inspect_logs import inspect_table
from litmus_pipeline.collecting.importing.lm_eval import lm_eval_table
from litmus_pipeline.collecting.importing.rows import Reply, Table, typed_rows, with_repeats
from litmus_pipeline.config.readers.tables import read_cells
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study


def read_replies(path: Path, study: Study, model: str | None, repeat_from: str | None) -> list[Reply]:
    """`model` names the model of every row, in place of what the file says."""
    table = with_repeats(path, _table(path, study), repeat_from)
    if model is not None:
        if len({str(cells.get("model")) for _, cells in table}) > 1:
            raise BadInput("this file holds several models' replies. Leave out --model.", Where(path))
        table = [(where, cells | {"model": model}) for where, cells in table]
    elif table and all("model" not in cells and "item" in cells for _, cells in table):
        raise BadInput("this file does not name its model. Add --model NAME, or a column 'model'.", Where(path))
    return typed_rows(path, table, Reply)


def _table(path: Path, study: Study) -> Table:
    """The other tools' JSON files are known by the keys of their first row."""
    if path.suffix.lower() == ".eval":
        return inspect_table(path, study)
    table = list(read_cells(path, Reply.model_fields, exact=["text"]))
    match table:
        case [(_, {"eval": dict(), "status": _})]:
            return inspect_table(path, study)
        case [(_, {"doc_id": _, "resps": _}), *_]:
            return lm_eval_table(path, table, study)
    return table
