"""`litmus models`."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.collecting.probing import ending_models
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.routes import catalogue
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.catalogue import Catalogue, ListedModel
from litmus_pipeline.routes.openrouter import OpenRouter
from litmus_pipeline.studies.loading import open_settings


def models(
    search: Annotated[list[str] | None, Argument(help="Words that a model's id or name must all hold.")] = None,
    offline: Annotated[bool, Option("--offline", help="Use the lab's newest price list, and fetch nothing.")] = False,
    lab: LabOption = Path(),
) -> None:
    """List or search OpenRouter's models, and keep today's prices in the lab. It needs no key."""
    opened = open_settings(lab)
    listing = (None if offline else _fetched(opened)) or _kept(opened)
    found = listing.search(search or ())
    if found:
        show(_table(found))
    say(f"{len(found):,} of {len(listing.models):,} models. US dollars per million tokens, as of {listing.day}.")
    _name_unlisted(opened, listing)
    for warning in ending_models(opened, opened.settings.models, listing):
        say(warning, "yellow")


def _fetched(lab: Lab) -> Catalogue | None:
    try:
        listing = catalogue.download(catalogue.address(lab.settings) or OpenRouter.default_url, lab.today())
    except RouteUnavailable as error:
        say(str(error), "yellow")
        return None
    say(f"Kept the price list as {Where(catalogue.keep(lab.root, listing))}.")
    return listing


def _kept(lab: Lab) -> Catalogue:
    listing = catalogue.latest(lab.root)
    if listing is None:
        say("This lab has no price list yet. Run `litmus models` where OpenRouter can be reached.", "red")
        raise Exit(1)
    return listing


def _table(found: Sequence[ListedModel]) -> str:
    """Padded by hand: a table that fits itself to the terminal would break ids, which are there to be copied."""
    width = max(len(model.id) for model in found)
    rows = [("id", "input", "output", "context", "name")]
    rows += [(m.id, _usd(m.input), _usd(m.output), f"{m.context:,}" if m.context else "–", m.name) for m in found]
    return "\n".join(f"{row[0]:<{width}} {row[1]:>9} {row[2]:>9} {row[3]:>10}  {row[4]}".rstrip() for row in rows)


def _usd(price: float | None) -> str:
    return "–" if price is None else f"{price:.4f}".removesuffix("0").removesuffix("0")


def _name_unlisted(lab: Lab, listing: Catalogue) -> None:
    ids = {model.id for model in listing.models}
    for name in lab.settings.models:
        member = lab.settings.member(name)
        if catalogue.covers(lab.settings, name) and member.id not in ids and member.price is None:
            close = get_close_matches(member.id, ids, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else "Check its `id`, or give it a `price`."
            say(f"Model {name!r}: {member.id!r} is not in this list. {hint}", "yellow")
