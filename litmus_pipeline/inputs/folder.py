"""The files that a settings file names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from litmus_pipeline.config.fields import R, choices
from litmus_pipeline.config.study import Item
from litmus_pipeline.errors import BadInput, BadSetting, Where
from litmus_pipeline.inputs.git import git_text
from litmus_pipeline.inputs.json_rows import read_json
from litmus_pipeline.inputs.rows import read_questions
from litmus_pipeline.inputs.scalars import untyped
from litmus_pipeline.inputs.text import prose, quoted, read_text
from litmus_pipeline.inputs.yaml_tree import read_tree


@dataclass(frozen=True)
class Folder:
    """Implements `Files`. A file that is missing is a fault of the setting; a fault inside one has its own line."""

    root: Path

    def text(self, name: str) -> str:
        return prose(read_text(self._file(name)))

    def rows(self, name: str, row_type: type[R]) -> list[R]:
        path = self._file(name)
        rows = read_questions(path, row_type)
        if not rows and issubclass(row_type, Item):
            raise BadInput("there are no questions in this file. Add some, one a row.", Where(path))
        return rows

    def data(self, name: str) -> Any:
        """YAML's values come as text, for the setting's own type to convert; JSON says what its values are."""
        path = self._file(name)
        if path.suffix.lower() == ".json":
            return untyped(read_json(path))
        return untyped(read_tree(path).value, as_text=True)

    def git_text(self, repository: str, commit: str, name: str) -> str:
        return prose(git_text(repository, commit, name, self.root))

    def _file(self, name: str) -> Path:
        path = self.root / name.replace("\\", "/")
        try:
            if path.is_file():
                return path
            beside = [other.name for other in path.parent.glob("[!.]*") if other.name != "study.yaml"]
        except (OSError, ValueError):
            beside = []
        fix = choices(path.name, beside) if beside else "Paths are relative to this file."
        raise BadSetting(f"there is no file {quoted(name)}. {fix}")
