"""Which reader a file of replies needs."""

from collections.abc import Iterable
from itertools import chain, islice, pairwise, repeat
from pathlib import Path

from litmus_pipeline.collecting.importing.inspect_logs import inspect_rows
from litmus_pipeline.collecting.importing.lm_eval import lm_eval_rows
from litmus_pipeline.collecting.importing.rows import Reply, take_repeats
from litmus_pipeline.collecting.importing.spool import ABSENT, SpooledTable
from litmus_pipeline.config.readers.tables import Cells, read_cells
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study

# For a column that a file lacks, the headings that are taken for it if the file has just one of them.
_OTHER_HEADINGS = {
    "text": ("response", "reply", "completion", "output", "generation", "model_response", "model_output"),
    "item": ("question_id", "item_id", "task_id"),
}


def read_replies(path: Path, study: Study, model: str | None, repeat_from: str | None) -> SpooledTable:
    """`model` names the model of every row, in place of what the file says."""
    table = SpooledTable(path, _rows(path, study))
    _take_other_headings(table)
    take_repeats(table, repeat_from)
    if model is not None:
        names = (str(None if cell is ABSENT else cell) for cell in table.columns.get("model", ()))
        if any(one != other for one, other in pairwise(names)):
            raise BadInput("this file holds several models' replies. Leave out --model.", Where(path))
        table.columns["model"] = repeat(model)
    elif "model" not in table.columns and "item" in table.columns:
        raise BadInput("this file does not name its model. Add --model NAME, or a column 'model'.", Where(path))
    return table


def _take_other_headings(table: SpooledTable) -> None:
    renamed: dict[str, str] = {}
    for field, others in _OTHER_HEADINGS.items():
        found = [name for name in others if name in table.columns and field not in table.columns]
        if found[1:]:
            message = f"{found[0]!r} and {found[1]!r} could both be the column {field!r}. Rename the right one to that."
            raise BadInput(message, Where(table.path))
        renamed |= dict.fromkeys(found, field)
    table.columns = {renamed.get(name, name): column for name, column in table.columns.items()}


def _rows(path: Path, study: Study) -> Iterable[tuple[Where, Cells]]:
    """The other tools' JSON files are known by the keys of their first row."""
    if path.suffix.lower() == ".eval":
        return inspect_rows(path, study)
    headings = [*Reply.model_fields, *chain(*_OTHER_HEADINGS.values())]
    rows = read_cells(path, headings, exact=["text", *_OTHER_HEADINGS["text"]])
    match first_two := list(islice(rows, 2)):
        case [(_, {"eval": dict(), "status": _})]:
            return inspect_rows(path, study)
        case [(_, {"doc_id": _, "resps": _}), *_]:
            return lm_eval_rows(path, chain(first_two, rows), study)
    return chain(first_two, rows)
