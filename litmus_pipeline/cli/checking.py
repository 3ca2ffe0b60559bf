"""`litmus check`."""

from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from litmus_pipeline.cli.options import AgainOption, JsonOption, LabOption, StudiesArgument
from litmus_pipeline.collecting.costs import Cost
from litmus_pipeline.collecting.editions import DetectableShift
from litmus_pipeline.collecting.month import Month
from litmus_pipeline.common.terminal import say, show, show_json, show_table
from litmus_pipeline.kinds.base import Detectable
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.operations.checking import LabCheck, check_lab
from litmus_pipeline.studies.drafts import why_held, with_drafts
from litmus_pipeline.studies.loading import chosen_studies, load_lab


def check(
    studies: StudiesArgument = None,
    live: Annotated[
        bool, Option("--live", help="Also try each study's real asks, once for each model and role.")
    ] = False,
    again: AgainOption = False,
    as_json: JsonOption = False,
    lab: LabOption = Path(),
) -> None:
    """Validate the lab, and show the asks due, their cost and the month's. Sends nothing, unless --live."""
    found = check_lab(opened := load_lab(lab), studies or (), live=live, again=again)
    if as_json:
        show_json(msgspec.to_builtins(vars(found) | {"probes": [each._asdict() for each in found.probes]}))
    else:
        _show(found)
        for study in chosen_studies(with_drafts(opened), studies or ()):
            if study.name in found.shifts:
                show(f"{study.name}: {_watch(study, found.shifts[study.name])}")
            if study.name in found.drafts:
                show(f"Study {why_held(study)}")
        if found.studies:
            _show_month(found.month)
        if found.probes:
            rows = [(p.study, p.role, p.model, p.route, "ok" if p.ok else "FAILED", p.detail) for p in found.probes]
            show_table(["study", "role", "model", "route", "live", "detail"], rows)
        for line in (*found.stops, *found.warnings):
            say(line, "yellow")
    if not found.ok:
        raise Exit(1)


def _show(checked: LabCheck) -> None:
    if not (found := checked.studies):
        show("The settings are valid, but the lab has no study. Add one with `litmus init DIR --kind ledger`.")
        return
    rows = [(f.study, f.kind, f.asks, f.follow_ups, f.executions, str(f.cost)) for f in found]
    show_table(["study", "kind", "asks due", "calls to follow", "executions due", "estimated cost"], rows)
    show(f"The lab is valid. `litmus run` would make {checked.calls:,} calls; estimated cost: {checked.cost}.")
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


def _watch(study: Study, found: DetectableShift | None) -> str:
    if found is None:
        return "has too few questions for a shift of a model to be found soon. Add questions or repeats."
    return (
        f"would find a change in {found.share:.0%} of a model's answers: as an unusual {study.every} at once, and as a "
        f"shift after {found.editions_after} editions. It needs {found.editions_before} earlier editions for that."
    )


def _show_month(month: Month) -> None:
    total, cap = month.total, month.cap_usd
    if cap is None and not (total.usd or month.whole_month.usd):  # nothing costs money, or no cost is known
        return
    show(f"This month ({month.month}): {total}" + ("." if cap is None else f", against a cap of ${cap:,.2f}."))
    show(f"  Spent so far: {month.spent}. Due now: {month.due}. Recurring studies after today: {month.later}.")
    if month.whole_month != Cost():
        show(f"  A whole month of the recurring studies: {month.whole_month}.")
    if total.batch_saving_usd or month.whole_month.batch_saving_usd:
        saving = f"  `batch: true` would save {Cost(total.batch_saving_usd)} this month"
        if whole := month.whole_month.batch_saving_usd:
            saving += f", and {Cost(whole)} in a whole month"
        show(f"{saving}{', on the calls of known cost' * bool(total.unpriced)}.")
    if cap is not None and max(total.usd, month.whole_month.usd) > cap:
        when = "this month" if total.usd > cap else "in a whole month"
        say(f"At these costs the cap would stop the lab {when}. Raise max_usd_per_month, or ask less.", "yellow")
