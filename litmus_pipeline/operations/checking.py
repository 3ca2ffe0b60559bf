"""Check a lab before it is run: what is due, what that and the month will cost, and what deserves a warning."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from litmus_pipeline.collecting.costs import Cost
from litmus_pipeline.collecting.editions import DetectableShift, detectable_shift
from litmus_pipeline.collecting.forecast import Forecast, forecast
from litmus_pipeline.collecting.month import Month, project_month
from litmus_pipeline.collecting.probing import Probe, ProbeResult, ending_models, probe
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.publishing.announcements import unpublished_plans
from litmus_pipeline.publishing.articles.checking import check_writing
from litmus_pipeline.record.events import Run
from litmus_pipeline.routes import catalogue
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.studies.drafts import all_as_drafts, released_by_run, with_drafts
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import chosen_studies


@dataclass(frozen=True)
class LabCheck:
    """What `litmus check` finds in a valid lab."""

    studies: list[Forecast]
    drafts: list[str]  # the studies that a run would hold back
    month: Month
    shifts: dict[str, DetectableShift | None]  # for each study with `every`: the change that it could find
    probes: list[Probe]  # the calls of a live check
    stops: list[str]  # why some of those were not made
    warnings: list[str]

    @property
    def calls(self) -> int:
        """How many a run would make."""
        return sum(each.asks + each.follow_ups for each in self.studies if each.study not in self.drafts)

    @property
    def cost(self) -> Cost:
        """An estimate for those calls."""
        return sum((each.cost for each in self.studies if each.study not in self.drafts), Cost())

    @property
    def ok(self) -> bool:
        """Whether every call of a live check succeeded."""
        return all(each.ok for each in self.probes)


def check_lab(lab: Lab, studies: Sequence[str] = (), *, live: bool = False, again: bool = False) -> LabCheck:
    """Raises `BadInput` for whatever a run would refuse. It sends nothing, unless `live`."""
    chosen = chosen_studies(whole := with_drafts(lab), studies)
    _parse_once(lab)
    found = forecast(whole, chosen, again=again)
    held = sorted(lab.drafts.keys() - released_by_run(lab, studies))
    asked = {name: study for name, study in whole.studies.items() if name not in held}
    as_run = replace(whole, studies=asked, drafts={name: whole.studies[name] for name in held}) if held else whole
    remarks, month = check_writing(as_run), project_month(as_run, found)
    probes, stops = probe(all_as_drafts(lab), chosen, unused_models=not studies) if live else ProbeResult([], [])
    names = dict.fromkeys(name for study in chosen for name in study.roster) if studies else lab.settings.models
    warnings = [*ending_models(lab, names, _catalogue(lab, live)), *remarks, *lab.notices_of(studies)]
    warnings += unpublished_plans(lab, (study for study in chosen if study.name not in held))
    shifts = {study.name: detectable_shift(study, study.every) for study in chosen if study.every}
    return LabCheck(found, held, month, shifts, probes, stops, warnings)


def _parse_once(lab: Lab) -> None:
    """Do the next build's parsing, as after an edit or an upgrade, or each forecast would read those runs anew.

    A lab that is busy, read-only or damaged is forecast from its originals all the same.
    """
    archive = lab.archive

    def is_due(history: StudyHistory, run: Run) -> bool:
        is_copied = all(sealed.file in archive.redactions for sealed in archive.segments[run.id])
        return is_copied and not history.store.is_parsed(run)

    for history in (StudyHistory(lab, name) for name in lab.studies):
        if runs := [run for run in archive.runs_of(history.name) if is_due(history, run)]:
            with suppress(OSError, CheckFailed), lab.locked(wait=False):
                history.store.complete("parsed", runs)


def _catalogue(lab: Lab, live: bool) -> catalogue.Catalogue | None:
    """OpenRouter's catalogue: today's for a live check that can reach it, else the lab's newest copy."""
    if not (address := catalogue.address(lab.settings)):
        return None
    if live:
        with suppress(RouteUnavailable):
            return catalogue.download(address, lab.today())
    return catalogue.latest(lab.root)
