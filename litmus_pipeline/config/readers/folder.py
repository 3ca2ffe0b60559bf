"""The files that a settings file names."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from litmus_pipeline.config.fields import Columns, R, Row, choices
from litmus_pipeline.config.readers.git import git_text
from litmus_pipeline.config.readers.json_rows import read_json
from litmus_pipeline.config.readers.layouts import Layout
from litmus_pipeline.config.readers.question_parts import QuestionParts, StudyPast
from litmus_pipeline.config.readers.rows import read_questions
from litmus_pipeline.config.readers.scalars import untyped
from litmus_pipeline.config.readers.text import prose, quoted, read_text
from litmus_pipeline.config.readers.yaml_tree import read_tree
from litmus_pipeline.errors import BadInput, BadSetting, Where


@dataclass(frozen=True)
class Folder:
    """Implements `Files`. A file that is missing is a fault of the setting; a fault inside one has its own line."""

    root: Path
    past: StudyPast = field(default_factory=StudyPast)

    def text(self, name: str) -> str:
        return prose(read_text(self._file(name)))

    def source(self, where: Where) -> str:
        return read_text(where.path)

    def rows(
        self, name: str, row_type: type[R], columns: Columns | None = None, listed: Collection[str] = ()
    ) -> list[R]:
        path = self._file(name)
        rows = read_questions(path, row_type, columns, listed, self.past)
        if not rows and not row_type.may_be_none:
            raise BadInput("there are no questions in this file. Add some, one a row.", Where(path))
        return rows

    def written_rows(
        self, rows: list[Any], row_type: type[Row], columns: Columns, listed: Collection[str]
    ) -> list[Any]:
        if not all(isinstance(row, dict) for row in rows):
            return rows
        layout = Layout(row_type, columns)
        table = [(Where(self.root / "study.yaml"), layout.renamed(row)) for row in rows]
        return [cells for _, cells in QuestionParts(table, layout, listed, self.past).completed()]

    def tell(self, message: str, where: Where | None) -> None:
        self.past.tell(message, where)

    def refuse_or_tell(self, message: str, where: Where | None) -> None:
        self.past.refuse_or_tell(message, where)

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
