"""`litmus check`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from litmus_pipeline.cli.options import AgainOption, JsonOption, LabOption, StudiesArgument
from litmus_pipeline.collecting.forecast import Forecast, forecast
from litmus_pipeline.collecting.probing import Probed, ending_models, probe
from litmus_pipeline.common.terminal import say, show, show_json, show_table
from litmus_pipeline.kinds.base import Detectable
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.loading import chosen_studies, open_lab
from litmus_pipeline.routes import catalogue
from litmus_pipeline.routes.base import RouteUnavailable


def check(
    studies: StudiesArgument = None,
    live: Annotated[
        bool, Option("--live", help="Also try each study's real asks, once for each model and role.")
    ] = False,
    again: AgainOption = False,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Validate the lab, and show the asks due, their cost and what they could detect. Sends nothing, unless --live."""
    opened = open_lab(lab)
    chosen = chosen_studies(opened, studies or ())
    found = forecast(opened, chosen, again=again)
    probes, stops = probe(opened, chosen, unused_models=not studies) if live else Probed([], [])
    names = dict.fromkeys(name for study in chosen for name in study.roster) if studies else opened.settings.models
    warnings = list(ending_models(opened, names, _catalogue(opened, live)))
    if as_json:
        tried = [each._asdict() for each in probes]
        show_json({"studies": msgspec.to_builtins(found), "probes": tried, "stops": stops, "warnings": warnings})
    else:
        _show(found)
        if probes:
            rows = [(p.study, p.role, p.model, p.route, "ok" if p.ok else "FAILED", p.detail) for p in probes]
            show_table(["study", "role", "model", "route", "live", "detail"], rows)
        for line in (*stops, *warnings):
            say(line, "yellow")
    if not all(each.ok for each in probes):
        raise Exit(1)


def _catalogue(lab: Lab, live: bool) -> catalogue.Catalogue | None:
    """OpenRouter's catalogue: today's for a live check that can reach it, else the lab's newest copy."""
    if not (address := catalogue.address(lab.settings)):
        return None
    if live:
        with suppress(RouteUnavailable):
            return catalogue.download(address, lab.today())
    return catalogue.latest(lab.root)


def _show(found: list[Forecast]) -> None:
    if not found:
        show("The settings are valid, but the lab has no study. Add one with `litmus init DIR --kind ledger`.")
        return
    rows = [(f.study, f.kind, f.asks, f.follow_ups, f.executions, _cost([f])) for f in found]
    show_table(["study", "kind", "asks due", "calls to follow", "executions due", "estimated cost"], rows)
    calls = sum(each.asks + each.follow_ups for each in found)
    show(f"The lab is valid. `litmus run` would make {calls:,} calls; estimated cost: {_cost(found)}.")
    for each in found:
        if each.detectable:
            show(f"{each.study}: {_reach(Detectable(**each.detectable))}")
    if any(each.unpriced for each in found):
        show("For an estimate, give each model a `price` in litmus.yaml; for OpenRouter, run `litmus models`.")


def _reach(found: Detectable) -> str:
    if found.best is None:
        return f"could detect only a very large and steady difference in {found.of}. Add questions or repeats."
    line = f"could detect a difference of about {found.best:.2g} {found.unit} in {found.of}, four times in five"
    if found.worst == found.best:
        return f"{line}."
    worst = f"up to {found.worst:.2g}" if found.worst else "far more"
    return f"{line}; it takes {worst} if the difference varies much between questions."


def _cost(found: list[Forecast]) -> str:
    usd, unpriced = sum(each.estimated_usd for each in found), sum(each.unpriced for each in found)
    if unpriced:
        return f"${usd:,.4f} + {unpriced:,} calls of unknown cost" if usd else "unknown"
    return f"${usd:,.4f}"
