"""The setting `aliases`: the spellings that count as one answer."""

from functools import cached_property
from typing import Self

from pydantic import (
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.fields import Files, Row, Settings
from litmus_pipeline.kinds.counts.answer_keys import refuse
from litmus_pipeline.reading.free_text import fold


class Alias(Row):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    alias: str = Field(min_length=1)
    """A spelling. It is folded as a reply is."""
    answer: str = Field(min_length=1)
    """The answer as it is shown."""


class AliasTable(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    version: str = ""
    """A name for this version. The table's fingerprint is published beside it."""
    file: str | None = None
    """A table with the columns `alias` and `answer`."""
    rows: list[Alias] = Field(default=[])
    """The rows themselves, instead of a file."""

    @model_validator(mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        files: Files | None = info.context
        value = {"file": value} if isinstance(value, str) else value
        if files and isinstance(value, dict) and isinstance(value.get("file"), str):
            return {**value, "rows": files.rows(value["file"], Alias)}
        return value

    @model_validator(mode="after")
    def _points_one_way(self) -> Self:
        answers: dict[str, str] = {}
        for index, row in enumerate(self.rows):
            for spelling in (row.answer, row.alias):
                if (earlier := answers.setdefault(fold(spelling), row.answer)) != row.answer:
                    message = f"{spelling!r} points both to {earlier!r} and to {row.answer!r}. Keep one of the two."
                    refuse(row, message, "rows", index)
        return self

    @cached_property
    def answers(self) -> dict[str, str]:
        """The answer to show, by folded spelling."""
        return {fold(spelling): row.answer for row in self.rows for spelling in (row.answer, row.alias)}

    @cached_property
    def sha256(self) -> str:
        return fingerprint(self.answers)
