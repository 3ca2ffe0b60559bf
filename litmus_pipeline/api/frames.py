"""DataFrames as the files that a lab reads, so that they pass through the same readers and checks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import yaml

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.studies.loading import load_lab, open_settings

QUESTIONS = "questions.jsonl"
_HEADING = f"# write_study wrote this file and {QUESTIONS}, and replaces them as long as this line is here.\n".encode()


def json_lines(frame: pd.DataFrame) -> bytes:
    """A line for each row. A named index counts as a column, and every kind of missing value is an empty cell."""
    if not isinstance(frame, pd.DataFrame):
        raise BadInput(f"this is a {type(frame).__name__}. Give a pandas DataFrame.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise BadInput(f"two columns of the DataFrame are called {twice!r}. Rename one.")
    # pandas holds whole numbers as floats once a cell is empty, and 3.0 is not the id or the answer 3.
    cells = frame.convert_dtypes().astype(object).mask(frame.isna(), None)
    try:
        return msgspec.json.Encoder(enc_hook=_plain).encode_lines(cells.to_dict("records"))
    except (TypeError, UnicodeEncodeError) as error:
        raise BadInput(f"the DataFrame cannot be saved ({error}). Use text, numbers, dates or lists of them.") from None


def _plain(value: object) -> object:
    """A value of pandas, NumPy or pathlib as one that JSON can hold."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return list(value)
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"it holds a {type(value).__name__}")


@contextmanager
def naming_rows(path: Path, what: str) -> Iterator[None]:
    """A fault in the file that stands for a DataFrame names the row, by its position as `iloc` counts it."""
    try:
        yield
    except BadInput as fault:
        if not fault.where or fault.where.path != path:
            raise
        row = f", iloc[{fault.where.line - 1}]" if fault.where.line else ""
        raise BadInput(f"the DataFrame of {what}{row}: {fault.message}") from None


def write_study(root: Path, name: str, questions: pd.DataFrame, settings: Mapping[str, object]) -> Path:
    """Write the study's two files and validate them. On a fault, put back what was there."""
    if Path(name).name != name or name[:1] in ("", "."):
        raise BadInput(f"{name!r} cannot name a study. Use letters, digits, - and _ only.")
    folder = root / "studies" / name
    study_file = folder / "study.yaml"
    try:
        document = msgspec.to_builtins(settings, enc_hook=_plain)
    except TypeError as error:
        raise BadInput(f"the settings cannot be saved ({error}). Use text, numbers, lists and dicts.") from None
    document["tasks" if document.get("kind") == "code" else "questions"] = QUESTIONS
    files = {
        folder / QUESTIONS: json_lines(questions),
        study_file: _HEADING + yaml.safe_dump(document, sort_keys=False, allow_unicode=True).encode(),
    }
    with open_settings(root).locked():
        before = {path: path.read_bytes() for path in files if path.exists()}
        if before and not before.get(study_file, b"").startswith(_HEADING):
            fix = "Choose another name, or save the questions to the file that its study.yaml names."
            raise BadInput(f"write_study did not write this study, and will not replace it. {fix}", Where(folder))
        try:
            for path, data in files.items():
                write_whole(path, data)
            with naming_rows(folder / QUESTIONS, "questions"):
                if fault := load_lab(root, tolerant=True).invalid.get(name):
                    raise fault
        except BaseException:
            for path in files:
                if path in before:
                    write_whole(path, before[path])
                else:
                    path.unlink(missing_ok=True)
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
            raise
    return folder
