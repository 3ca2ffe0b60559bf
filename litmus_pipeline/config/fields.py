"""Building blocks for settings, among them the fields that name another file."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Protocol, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PrivateAttr, ValidationInfo, model_validator

from litmus_pipeline.errors import Where


class Settings(BaseModel):
    """Strict and immutable. An attribute's docstring becomes its description in the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)


class Row(Settings):
    """A row of a table that a user wrote. Columns that the model does not name are kept, in `model_extra`."""

    model_config = ConfigDict(extra="allow")
    may_be_none: ClassVar[bool] = True
    """False refuses a table with no rows."""
    other_headings: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a column that a file lacks, the headings that are taken for it, the likeliest first."""
    _where: Where | None = PrivateAttr(default=None)

    @property
    def where(self) -> Where | None:
        """The file and line that it came from; None for a row of a logged configuration."""
        return self._where


R = TypeVar("R", bound=Row)
Columns = dict[str, str | list[str] | None]
"""By Litmus's name for a column: the file's heading, several for options, or None to take none."""
ANSWER_HEADINGS = ("answer", "correct_answer", "answer_index", "correct_option")
"""The headings that are taken for `answer_key`, the likeliest first."""


@lru_cache(maxsize=1024)
def column_name(cell: str) -> str:
    """`Asked At`, `asked-at` and `askedAt` are `asked_at`."""
    return re.sub(r"[\s-]+|(?<=[a-z]{2})(?=[A-Z][a-z])", "_", cell.lstrip("\ufeff").strip()).lower()


class Files(Protocol):
    """The validation context: reads the files that a setting names, relative to the file being validated.

    A logged configuration has every file's content in place, and is validated with no context.
    """

    def text(self, name: str) -> str: ...

    def source(self, where: Where) -> str:
        """The text of the file that a row came from."""

    def rows(
        self, name: str, row_type: type[R], columns: Columns | None = None, listed: Collection[str] = ()
    ) -> list[R]:
        """`listed` are the further columns that the study publishes or splits by."""

    def written_rows(
        self, rows: list[Any], row_type: type[Row], columns: Columns, listed: Collection[str]
    ) -> list[Any]:
        """Questions that are written in the settings file, with their columns used as a table's would be."""

    def tell(self, message: str, where: Where | None) -> None:
        """Leave a notice, which is shown if the study turns out valid."""

    def refuse_or_tell(self, message: str, where: Where | None) -> None:
        """Refuse a study that has not been asked yet. One that has is only told."""

    def data(self, name: str) -> Any:
        """A YAML or JSON file's content."""

    def git_text(self, repository: str, commit: str, name: str) -> str:
        """A file of a git repository at a pinned commit."""


def rows_from_file(row_type: type[Row]) -> BeforeValidator:
    """For `Annotated[list[SomeRow], ...]`: the setting is a table's file name, or the rows themselves.

    The study's `columns` apply to a table of questions or tasks.
    """

    def read(value: object, info: ValidationInfo) -> object:
        files: Files | None = info.context
        columns = info.data.get("columns", {}) if row_type.other_headings else {}
        listed = [*info.data.get("publish_columns", ()), *info.data.get("split_by", ())]
        if files and isinstance(value, list) and row_type.other_headings:
            return files.written_rows(value, row_type, columns, listed)
        return files.rows(value, row_type, columns, listed) if files and isinstance(value, str) else value

    inline: Callable[[Any], Any] = list.__class_getitem__
    return BeforeValidator(read, json_schema_input_type=str | inline(row_type))


class Text(Settings):
    """A longer text: `{file: NAME}` or `{text: WORDS}`."""

    file: str | None = None
    """A text file, relative to this one."""
    text: str = ""
    """The words themselves."""

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        files: Files | None = info.context
        if files and isinstance(value, dict) and isinstance(value.get("file"), str):
            return {**value, "text": files.text(value["file"])}
        return value


def _name_as_file(value: object) -> object:
    return {"file": value} if isinstance(value, str) else value


TextFile = Annotated[Text, BeforeValidator(_name_as_file, json_schema_input_type=str | Text)]
"""A `Text` that may also be given as a bare file name."""


def choices(given: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown X": the nearest known name, or else what is known."""
    names = sorted(known)
    folded = {name.casefold(): name for name in names}
    if near := get_close_matches(given.casefold(), folded, n=1):
        return f"Did you mean {folded[near[0]]!r}?"
    if not names:
        return "None is defined yet."
    return f"Use one of: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
