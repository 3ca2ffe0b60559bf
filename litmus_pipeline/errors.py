"""The ways in which a command stops on purpose."""

from pathlib import Path
from typing import NamedTuple


class Where(NamedTuple):
    """A place in a file that a user wrote."""

    path: Path
    line: int | None = None

    def __str__(self) -> str:
        here = Path.cwd()
        shown = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        return f"{shown}:{self.line}" if self.line else str(shown)


class BadInput(Exception):
    """Something that the user must mend. The message gives the cause, then the fix. Exit status 2."""

    def __init__(self, message: str, where: Where | None = None) -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.message = message
        self.where = where


class BadSetting(ValueError):
    """A fault in a setting, raised by code that has no file at hand; the loader adds the file and line.

    `keys` lead to the setting from the model being validated, such as `("checks", 2, "field")`.
    """

    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys


class CheckFailed(Exception):
    """Files or totals do not agree, so nothing is published. Exit status 1."""


class Interrupted(CheckFailed):
    """The user or the system asked the command to stop."""

    def __init__(self, message: str = "The run was interrupted, and nothing was published. Run again to finish it."):
        super().__init__(message)
