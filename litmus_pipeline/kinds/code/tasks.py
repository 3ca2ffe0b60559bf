"""A task: what a model is shown, and the hidden parts, of which only fingerprints are ever written out."""

import ast
import warnings
from difflib import get_close_matches
from typing import Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.code.mbpp import from_mbpp
from litmus_pipeline.kinds.study import Item

HIDDEN = ("tests", "reference")
HUMANEVAL_COLUMNS = ("task_id", "prompt", "entry_point", "test")
_FOREIGN_COLUMNS = (*HUMANEVAL_COLUMNS, "canonical_solution", "code", "test_list", "challenge_test_list")


class Task(Item):
    other_headings = {"text": ("question", "questions")}

    entry_point: str = Field(pattern=r"^[^\W\d]\w*$")
    """The name of the function or class that is asked for."""
    tests: str = Field(default="", exclude=True, repr=False)
    """Hidden Python that runs after the solution, and raises if it is wrong."""
    reference: str = Field(default="", exclude=True, repr=False)
    """A hidden solution, which must pass before anything is sent."""
    buggy: str = ""
    """For a bug-fix task: the code to mend. It is shown below the text, and must fail the tests."""
    prelude: str = ""
    """Public code that runs before the solution."""
    rehearsal: list[str] = Field(default=[])
    """Made-up replies for the simulated route. They are published."""
    tests_sha256: SkipJsonSchema[str] = ""
    reference_sha256: SkipJsonSchema[str] = ""
    trial: SkipJsonSchema[str] = ""  # of a withheld task, whose prelude and entry point are not published

    @model_validator(mode="before")
    @classmethod
    def _with_fingerprints(cls, row: object) -> object:
        if not isinstance(row, dict):
            return row
        if "test_list" in row:
            row = _further_columns(row) | from_mbpp(row)
        elif "task_id" in row:
            row = _further_columns(row) | _from_humaneval(row)
        else:
            _refuse_misnamed(row)
        hidden = {name: text for name in HIDDEN if isinstance(text := row.get(name), str)}
        return row | {f"{name}_sha256": sha256(text.encode()) for name, text in hidden.items() if text.strip()}

    @model_validator(mode="after")
    def _tests_are_python(self) -> Self:
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(self.tests)
        except (SyntaxError, ValueError) as error:
            raise BadSetting(f"the tests of task {self.id!r} are not Python: {error}. Mend them.", "tests") from None
        return self

    def wording(self) -> object:
        return self.text, self.buggy


def _further_columns(row: dict[str, object]) -> dict[str, object]:
    """Those of a row in another format that a study may split by. They stay private unless it names them."""
    return {name: cell for name, cell in row.items() if name not in (*Task.model_fields, *_FOREIGN_COLUMNS)}


def _refuse_misnamed(row: dict[str, object]) -> None:
    """A column that is meant as one of these would otherwise go unused."""
    for name in sorted(map(str, row.keys() - Task.model_fields.keys())):
        near = ["reference"] if "solution" in name else get_close_matches(name, (*HIDDEN, "buggy", "prelude"), 1, 0.8)
        if near:
            raise BadSetting(f"unknown column {name!r}. Did you mean {near[0]!r}?", name)


def _from_humaneval(row: dict[str, object]) -> dict[str, object]:
    """The problem's prompt is both the text and the prelude."""
    if missing := [name for name in HUMANEVAL_COLUMNS if row.get(name) is None]:
        raise BadSetting(
            f"a row with a 'task_id' is in HumanEval's format, but this one has no {missing[0]!r}. Add it."
        )
    return {
        "id": str(row["task_id"]),
        "text": row["prompt"],
        "prelude": row["prompt"],
        "entry_point": row["entry_point"],
        "tests": f"{row['test']}\n\ncheck({row['entry_point']})\n",
        "reference": row.get("canonical_solution") or "",
        "retired": row.get("retired") or False,
    }
