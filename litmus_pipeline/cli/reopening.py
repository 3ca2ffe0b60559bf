"""`litmus reopen`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show, show_table
from litmus_pipeline.errors import BadInput
from litmus_pipeline.operations import reopening
from litmus_pipeline.studies.loading import open_settings


def reopen(
    runs: Annotated[list[str] | None, Argument(help="The runs to reopen calls in, as this command lists them.")] = None,
    everything: Annotated[bool, Option("--all", help="Reopen them in every run.")] = False,
    lab: LabOption = Path(),
) -> None:
    """List the refusals and errors that Litmus 0.2.0 or earlier recorded without evidence; or make them unsent.

    With no run and no --all, it changes nothing. It never sends a call.
    """
    if runs and everything:
        raise BadInput("name some runs or give --all, not both.")
    opened, acts = open_settings(lab), bool(runs or everything)
    found = reopening.reopen(opened, runs or ()) if acts else reopening.doubtful_calls(opened)
    if not found:
        show("No refusal or error lacks evidence that it was the question's own.")
        return
    causes = defaultdict[tuple[str, str, str], list[str]](list)
    for call in found:
        recorded_as = "error" if call.record.outcome == "error" else "reply"
        causes[call.run, call.record.slot.model, recorded_as].append(call.cause)
    rows = [(*group, len(each), each[-1]) for group, each in causes.items()]
    show_table(["run", "model", "recorded as", "calls", "last cause"], rows)
    if acts:
        show(
            "These are now unsent. `litmus run` asks them again, except those of a ledger's past day or an old edition."
        )
    else:
        show("To make them unsent, run `litmus reopen RUN` for a run, or `litmus reopen --all`.")
