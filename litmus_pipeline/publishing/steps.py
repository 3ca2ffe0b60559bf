"""The work of each stage between the originals and the site, as plain functions. The caller holds the lab's lock."""

import shutil
from collections.abc import Callable, Mapping, Sequence

from litmus_pipeline.checks import recount
from litmus_pipeline.checks.catalogue import CHECKS, FACTS, ON_ORIGINALS, TOTALS
from litmus_pipeline.checks.check import Check, Fault, require
from litmus_pipeline.checks.reconcile import Runs
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.lab.stages import in_order
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.publishing.manifest import Manifest
from litmus_pipeline.publishing.publish import publish_site
from litmus_pipeline.record.events import Run
from litmus_pipeline.warehouse import building

Step = Callable[[RunStore, Sequence[Run], bool], None]


def store_of(lab: Lab) -> RunStore:
    return RunStore(lab.archive, lab.cache, logged_studies(lab.archive))


def forget_everything(lab: Lab) -> None:
    """Empty the cache, and make every copy again. A damaged original is left for the checks to name."""
    shutil.rmtree(lab.cache, ignore_errors=True)
    _on_each(redact, store_of(lab), list(lab.archive.runs.values()), again=True)


def redact(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    if copy_segments(store.archive, runs, again=again):
        store.read_by(logged_studies(store.archive))  # new copies of records can bring new ones of configurations


def parse(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    store.forget(runs if again else (), "parsed")
    for run in runs:
        store.parse(run)


def score(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    store.forget(runs if again else (), "scored")
    for run in runs:
        store.score(run)


# Each does what is missing or out of date, or all of it `again`. A run's votes are parsed with its answers.
STEPS: Mapping[str, Step] = {
    "redacted_asks": redact,
    "parsed_answers": parse,
    "judge_votes": parse,
    "scored_replies": score,
}


def refine(store: RunStore, runs: Runs = None, through: str = "scored_replies", again: bool = False) -> list[Fault]:
    """Take `runs`, or all runs, through each stage and its blocking checks, up to `through`, which `again` redoes.

    A run goes no further than its first fault, so that is the check to blame. The other runs go on.
    """
    faults = check_originals(store, runs)
    stages = in_order(STEPS)
    for stage in stages[: stages.index(through) + 1]:
        checks = [check for check in CHECKS[stage] if check.blocking and check not in ON_ORIGINALS]
        errors = _on_each(STEPS[stage], store, _sound(store, runs, faults), again and stage == through)
        faults += [Fault(checks[0].name, run, message) for run, message in errors.items()]
        faults = _screen(store, runs, checks, faults)
    return faults


def check_originals(store: RunStore, runs: Runs = None) -> list[Fault]:
    return _screen(store, runs, ON_ORIGINALS, [])


def publish(lab: Lab, store: RunStore, *, afresh: bool = False) -> Manifest:
    """Publish the loaded facts, once they and dbt's tables have passed their checks."""
    require(FACTS.faults(store))
    building.update(store)
    if not recount.has_agreed(store):
        require(TOTALS.faults(store, screen=True))
    return publish_site(lab, store, afresh=afresh)


def _on_each(step: Step, store: RunStore, runs: Sequence[Run], again: bool) -> dict[str, str]:
    """Returns why the step could not be done, for each run where it could not."""
    try:
        step(store, runs, again)
    except CheckFailed as error:
        if len(runs) == 1:
            return {runs[0].id: str(error)}
        return {name: cause for run in runs for name, cause in _on_each(step, store, [run], again).items()}
    return {}


def _screen(store: RunStore, runs: Runs, checks: Sequence[Check], faults: list[Fault]) -> list[Fault]:
    """`faults`, and the first fault of each run that has none yet."""
    for check in checks:
        faults = faults + check.faults(store, _sound(store, runs, faults) if faults else runs, screen=True)
    return faults


def _sound(store: RunStore, runs: Runs, faults: Sequence[Fault]) -> list[Run]:
    failed = {fault.run for fault in faults}
    return [run for run in (store.archive.runs.values() if runs is None else runs) if run.id not in failed]
