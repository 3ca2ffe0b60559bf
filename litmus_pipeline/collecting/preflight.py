"""The last checks before money is spent."""

from collections.abc import Sequence

from litmus_pipeline.collecting.executor.batches.refusals import check_bounds
from litmus_pipeline.collecting.executor.budget import check_cap
from litmus_pipeline.collecting.planning import Due
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.loading import require_keys


def preflight(lab: Lab, found: Sequence[Due], max_usd: float | None, executing: Sequence[Study]) -> None:
    """Raise `BadInput` for what would stop a study part-way. Its judges are checked before its first answer."""
    runs = {due.run.study: due.run for due in found}
    studies = [lab.studies[name] for name in runs]
    samples = [study.ask(runs[study.name], "", model, "") for study in studies for model in study.live(study.roster)]
    require_keys(lab, (ask.slot.route for ask in samples))
    check_cap(lab, samples, max_usd)
    check_bounds(lab, (ask for due in found for ask in due.asks), max_usd)
    tested = {study.name: study for study in (*studies, *executing)}.values()
    if references := [program for study in tested for program in kind_named(study.kind).references(study)]:
        from litmus_pipeline.collecting.solutions import check_references

        check_references(lab, references)
