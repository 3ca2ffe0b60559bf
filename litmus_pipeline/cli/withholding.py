"""`litmus withhold`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.gate import commands
from litmus_pipeline.gate.remaining import places_left
from litmus_pipeline.lab.continuity import mark_record, require_whole_record
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.studies.loading import open_settings

_ALWAYS_LEFT = (
    "Copies that were uploaded, exported or downloaded. Upload again; `litmus export` mends the places that it keeps.",
    "The git history of the site, and what hosts, search engines and feed readers have cached.",
    "The original in data/raw, and its backups. They stay as they are, and are never published.",
)


def withhold(
    study: Annotated[str, Argument(help="The study. With no option, what it withholds is listed.")],
    call: Annotated[str, Option(metavar="ID", help="A reply, by the id that the site shows beside it.")] = "",
    item: Annotated[str, Option(metavar="ID", help="A question. Its replies' text goes with it.")] = "",
    reason: Annotated[str, Option(metavar="TEXT", help="Why. It is published in place of the text, for good.")] = "",
    undo: Annotated[bool, Option("--undo", help="Put the text back.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Take the text of a reply or a question out of every published file. Counts and scores stay as they are."""
    opened = open_settings(lab)
    require_whole_record(opened)
    if undo:
        commands.put_back(opened, study, reason, call=call, item=item)
        show(f"No longer withheld: {'question' if item else 'call'} {item or call}. Run `litmus publish`.")
    elif call or item or reason:
        event = commands.withhold(opened, study, reason, call=call, item=item)
        mark_record(opened)
        show(f"Withheld {event.target}. The text stays on the site until you run `litmus publish`.")
        for follower in commands.followers_of(opened.archive, event):
            show(f"Also withheld, as it holds the same text: {follower.name}.")
        show("Take a new backup: an earlier one does not know of this.")
        show("Out of reach:")
        for place in (*places_left(opened, event), *_ALWAYS_LEFT):
            show(f"  - {place}")
    else:
        _list(opened, study)


def _list(lab: Lab, study: str) -> None:
    standing = list(commands.standing(lab.archive, study))
    for event, calls in standing:
        follows = f", with {event.follows}" if event.follows else ""
        show(f"{event.target} ({calls:,} call{'s' * (calls != 1)} without text{follows}): {event.reason}")
    if not standing:
        show(f"Nothing of study {study} is withheld.")
