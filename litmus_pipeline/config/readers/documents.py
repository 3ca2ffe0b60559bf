"""A YAML file of settings, validated with every fault traced to its line."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from litmus_pipeline.config.fields import Row
from litmus_pipeline.config.readers.faults import explain
from litmus_pipeline.config.readers.folder import Folder
from litmus_pipeline.config.readers.question_parts import StudyPast
from litmus_pipeline.config.readers.scalars import SchemaNode, untyped
from litmus_pipeline.config.readers.yaml_tree import Keys, Tree, read_tree
from litmus_pipeline.errors import BadInput, Where

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Document:
    path: Path
    tree: Tree

    @cached_property
    def data(self) -> dict[str, Any]:
        return dict(untyped(self.tree.value))

    def where(self, *keys: str | int) -> Where:
        """The line of a setting, or of the nearest one around it."""
        while keys and keys not in self.tree.lines:
            keys = keys[:-1]
        return Where(self.path, self.tree.lines.get(keys, 1))

    def validate(self, model: type[M], past: StudyPast | None = None) -> M:
        """The settings, with the files that they name read in."""
        data = SchemaNode.of(model).convert(self.tree.value)
        try:
            settings = model.model_validate(data, context=Folder(self.path.parent, past or StudyPast()))
        except ValidationError as error:
            fault = explain(error, model, data)
            raise BadInput(fault.message, self.where(*fault.keys)) from None
        self._set_row_lines(settings, ())
        return settings

    def _set_row_lines(self, value: object, keys: Keys) -> None:
        """Give their lines to the rows that are written in this file itself."""
        if isinstance(value, Row):
            value._where = value.where or self.where(*keys)
        elif isinstance(value, BaseModel):
            for name, inner in value:
                self._set_row_lines(inner, (*keys, name))
        elif isinstance(value, list):
            for index, inner in enumerate(value):
                self._set_row_lines(inner, (*keys, index))


def read_yaml(path: Path) -> Document:
    tree = read_tree(path)
    if not isinstance(tree.value, dict | None):
        raise BadInput("this file must hold settings. Write them as `name: value`, one a line.", Where(path, 1))
    return Document(path, Tree(tree.value or {}, tree.lines))
