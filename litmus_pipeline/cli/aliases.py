"""`litmus aliases`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show, show_table
from litmus_pipeline.studies.aliases import accept_aliases, propose_aliases
from litmus_pipeline.studies.loading import load_lab


def aliases(
    study: Annotated[str, Argument(help="The counts study.")],
    accept: Annotated[bool, Option("--accept", help="Add every proposal to the study's alias table.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Propose aliases for free-text answers that look alike. No count changes until they are in the alias table."""
    opened = load_lab(lab)
    proposals = propose_aliases(opened, study)
    if not proposals:
        show("No two answers look alike.")
        return
    show_table(["alias", "replies", "answer", "replies"], proposals)
    if not accept:
        say("Copy the right ones to the study's alias table, or add them all with --accept.")
        return
    table, is_in_use = accept_aliases(opened, study, proposals)
    step = "" if is_in_use else f"add the line `aliases: {table.name}` to study.yaml, "
    say(f"Added {len(proposals)} to {table.name}. Remove any that are wrong, {step}and run `litmus publish`.")
