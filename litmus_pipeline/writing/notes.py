"""A lab's table of editor's notes."""

from collections.abc import Collection
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, Field, model_validator

from litmus_pipeline.config.fields import Row
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.rows import validate_rows
from litmus_pipeline.config.readers.tables import read_cells
from litmus_pipeline.config.readers.text import quoted, unix_lines
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.writing import Note


class NoteRow(Row):
    # A column that was passed over could be the one that says what the note is about.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    study: str = ""
    question: str = ""
    model: str = ""
    reply: str = ""
    text: str = Field(min_length=1, max_length=5000)
    by: str = Field(min_length=1, max_length=200)

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if not self.study and (self.question or self.reply or not self.model):
            raise BadSetting("this note names no study. Fill in `study`, or `model` alone for a note on a model.")
        if self.reply and (self.question or self.model):
            raise BadSetting("a reply's id says which question and model it is. Leave those two empty.")
        return self


def read_notes(lab: Lab, left_out: Collection[Path] = ()) -> list[Note]:
    if not (name := lab.settings.notes) or (path := lab.root / name) in left_out:
        return []
    if not (path.is_file() and path.is_relative_to(lab.root) and ".." not in path.parts):
        if lab.root / "litmus.yaml" in left_out:
            return []
        where = read_yaml(lab.root / "litmus.yaml").where("notes")
        raise BadInput(f"the lab has no file {quoted(name)}. Write it, or remove this setting.", where)
    return [
        Note(
            study=row.study,
            item=row.question,
            model=row.model,
            call=row.reply.lower(),
            text=lab.masked(unix_lines(row.text)),
            by=lab.masked(row.by),
            line=row.where.line if row.where else None,
        )
        for row in validate_rows(list(read_cells(path, NoteRow.model_fields, ())), NoteRow)
    ]
