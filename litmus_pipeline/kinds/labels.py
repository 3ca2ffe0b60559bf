"""People's labels of replies: the sheet that is drawn for them, and the `labels` setting that reads it back."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, NoReturn, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationInfo

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.fields import Files, Row
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.base import History
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.types import Call

S = TypeVar("S", bound=Study)
Values = tuple[str, ...]  # one, or for a list any number

ANSWER = "answer"  # the one field of a study that declares none


class Label(Row):
    """What one person says of one reply. It holds no word of the question or the reply."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    reply: str = Field(min_length=1)
    """The reply's id."""
    by: str = Field(min_length=1)
    """Who made the label. It is published."""
    values: dict[str, str]
    """By field."""


class _SheetRow(Row):
    reply: str = ""
    question: Any = None
    text: Any = None
    by: str = ""


def heading(field: str) -> str:
    """A field's column in the sheet."""
    return f"{field} label" if _plain(field) in _SheetRow.model_fields else field


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _read_sheets(value: object, info: ValidationInfo) -> object:
    files: Files | None = info.context
    names = [value] if isinstance(value, str) else value
    if not files or not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return value
    fields = info.data.get("fields", [ANSWER])
    return [label for name in names for label in _labels_in(files.rows(name, _SheetRow), fields)]


def _labels_in(rows: Sequence[_SheetRow], fields: Collection[str]) -> Iterator[Label]:
    by_heading = {_plain(heading(field)): field for field in fields}
    for row in rows:
        cells = {name: text for name, cell in (row.model_extra or {}).items() if (text := str(cell).strip())}
        values = {by_heading[_plain(name)]: text for name, text in cells.items() if _plain(name) in by_heading}
        if not values:
            continue
        if not row.reply.strip():
            raise BadInput("this label names no reply. Keep the column `reply` as `litmus sample` wrote it.", row.where)
        if not row.by.strip():
            raise BadInput("this label does not say who made it. Put the labeller's name under `by`.", row.where)
        label = Label(reply=row.reply.strip(), by=row.by.strip(), values=values)
        label._where = row.where
        yield label
    signed = [row for row in rows if row.by.strip() and row.model_extra]
    if signed and not any(_plain(name) in by_heading for row in signed for name in row.model_extra or ()):
        raise BadSetting(f"no column of the sheet holds a label. Name them: {', '.join(map(heading, fields))}.")


Labels = Annotated[list[Label], BeforeValidator(_read_sheets, json_schema_input_type=str | list[str] | list[Label])]


class Labelled(Generic[S]):
    """For a kind whose study has `labels`."""

    @abstractmethod
    def label_fields(self, study: S) -> Mapping[str, str]:
        """Each field to label, with what may be written under it."""

    @abstractmethod
    def label_question(self, study: S, reply: Call) -> str:
        """The question as the labeller is shown it."""

    @abstractmethod
    def read_label(self, study: S, reply: Call, field: str, cell: str) -> Values | None:
        """None if the cell holds no value of the field."""

    def read_labels(
        self, study: S, labels: Sequence[Label], history: History[S]
    ) -> dict[tuple[str, str], dict[str, Values]]:
        """By field and reply, what each labeller says. A label that cannot be read is refused with its line."""
        wanted, fields = {label.reply for label in labels}, self.label_fields(study)
        runs = (*history.runs, *history.dropped) if labels else ()
        replies = {call.id: call for run in runs for call in replies_among(history.calls(run)) if call.id in wanted}
        said: dict[tuple[str, str], dict[str, Values]] = {}
        for index, label in enumerate(labels):
            if label.reply not in replies:
                fix = "Keep the ids as `litmus sample` wrote them; a spreadsheet must take that column as text."
                _refuse(label, index, f"no reply of this study has the id {label.reply!r}. {fix}")
            for field, cell in label.values.items():
                if field not in fields:
                    _refuse(label, index, f"unknown field {field!r}. Use one of: {', '.join(fields)}.")
                if (values := self.read_label(study, replies[label.reply], field, cell)) is None:
                    _refuse(label, index, f"{cell[:80]!r} is not a value of {field!r}. Write {fields[field]}.")
                if said.setdefault((field, label.reply), {}).setdefault(label.by, values) != values:
                    _refuse(label, index, f"{label.by} has already given this reply another {field!r}. Keep one.")
        return said


def _refuse(label: Label, index: int, message: str) -> NoReturn:
    raise BadInput(message, label.where) if label.where else BadSetting(message, "labels", index)


def replies_among(calls: Iterable[Call]) -> Iterator[Call]:
    return (call for call in calls if call.role == "answer" and call.outcome == "reply")


def draw(replies: Iterable[Call], size: int, seed: int) -> list[Call]:
    """A simple random sample, in random order. With the same seed, a larger one starts with the smaller."""
    return sorted(replies, key=lambda reply: fingerprint([seed, reply.id]))[:size]
