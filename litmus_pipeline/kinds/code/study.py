"""The settings of a code study."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.fields import Settings, rows_from_file
from litmus_pipeline.kinds.code.tasks import Task
from litmus_pipeline.kinds.study import Study

INSTRUCTION = (
    "Reply with one Python code block that holds the whole solution. "
    "Use only the standard library, and leave out tests and examples."
)


class VendorFigure(Settings):
    """A figure from elsewhere. It is shown apart, and never enters a measured column."""

    model: str
    """One of the study's models."""
    benchmark: str
    """What was measured, such as `HumanEval pass@1`."""
    percent: float = Field(ge=0, le=100)
    """The figure, from 0 to 100."""
    source: str = Field(min_length=1)
    """Who reported it, and when."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """Where it was reported."""


class CodeStudy(Study):
    tasks: Annotated[list[Task], rows_from_file(Task)] = Field(min_length=1)
    """A table of tasks, in Litmus's format, HumanEval's or MBPP's."""
    repeats: int = Field(default=1, ge=1, le=1000)
    """How often each model is asked each task: the k of pass@k."""
    instruction: str = Field(default=INSTRUCTION, min_length=1)
    """What follows each task in the prompt."""
    cpu_s: int = Field(default=10, ge=1, le=600)
    """Seconds of CPU time for one solution with all its tests."""
    sandbox: Literal["auto", "bubblewrap", "wasm"] = "auto"
    """`auto` is bubblewrap where it works, otherwise WebAssembly. The variable LITMUS_SANDBOX overrides this."""
    vendor_reported: list[VendorFigure] = Field(default=[])
    """Figures from elsewhere. They are shown apart, with their source."""

    @property
    def items(self) -> Sequence[Task]:
        return self.tasks

    @cached_property
    def entry_points(self) -> dict[str, str]:
        return {task.id: task.entry_point for task in self.tasks}

    def prompt(self, task: Task) -> str:
        """The same for every model."""
        if task.text == task.prelude:
            parts = ["Complete this Python function.", _fenced(task.text)]
        else:
            parts = [task.text.strip(), _fenced(task.buggy) if task.buggy else ""]
        return "\n\n".join(filter(None, [*parts, self.instruction]))

    def trial(self, task: Task) -> str:
        """A fingerprint of all that a verdict rests on besides the reply. When it changes, replies run again."""
        if task.withheld:
            return task.trial
        return fingerprint([task.tests_sha256, task.prelude, task.entry_point, self.cpu_s])[:16]


def _fenced(code: str) -> str:
    lines = code.strip("\n")
    return f"```python\n{lines}\n```"
