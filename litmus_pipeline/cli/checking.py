"""`litmus check`."""

from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from litmus_pipeline.cli.options import AgainOption, JsonOption, LabOption, StudiesArgument
from litmus_pipeline.collecting.forecast import Forecast, forecast
from litmus_pipeline.collecting.probing import probe
from litmus_pipeline.common.terminal import show, show_json, show_table
from litmus_pipeline.lab.loading import chosen_studies, open_lab


def check(
    studies: StudiesArgument = None,
    live: Annotated[bool, Option("--live", help="Also prove each key and model with one cheap call.")] = False,
    again: AgainOption = False,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Validate the lab, and show the asks that are due with their estimated cost. Sends nothing, unless --live."""
    opened = open_lab(lab)
    found = forecast(opened, chosen_studies(opened, studies or ()), again=again)
    probes = probe(opened) if live else []
    if as_json:
        show_json({"studies": msgspec.to_builtins(found), "probes": [each._asdict() for each in probes]})
    else:
        _show(found)
        if probes:
            rows = [(each.model, each.route, "ok" if each.ok else "FAILED", each.detail) for each in probes]
            show_table(["model", "route", "live", "detail"], rows)
    if not all(each.ok for each in probes):
        raise Exit(1)


def _show(found: list[Forecast]) -> None:
    if not found:
        show("The settings are valid, but the lab has no study. Add one with `litmus init DIR --kind ledger`.")
        return
    rows = [(f.study, f.kind, f.asks, f.follow_ups, f.executions, _cost([f])) for f in found]
    show_table(["study", "kind", "asks due", "calls to follow", "executions due", "estimated cost"], rows)
    calls = sum(each.asks + each.follow_ups for each in found)
    show(f"The lab is valid. `litmus run` would make {calls:,} calls; estimated cost: {_cost(found)}.")
    if any(each.unpriced for each in found):
        show("For an estimate, give each model a `price` in litmus.yaml; for OpenRouter, run `litmus models`.")


def _cost(found: list[Forecast]) -> str:
    usd, unpriced = sum(each.estimated_usd for each in found), sum(each.unpriced for each in found)
    if unpriced:
        return f"${usd:,.4f} + {unpriced:,} calls of unknown cost" if usd else "unknown"
    return f"${usd:,.4f}"
