"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

LabOption = Annotated[Path, Option("--lab", envvar="LITMUS_LAB", metavar="DIR", help="The lab's folder.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
StudiesArgument = Annotated[list[str] | None, Argument(metavar="[STUDY]...", help="The default is every study.")]
AgainOption = Annotated[
    bool, Option("--again", help="Add a run to a ledger or arena. Otherwise open an edition, or finish one cut short.")
]
