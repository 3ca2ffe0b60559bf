"""Which plans have gone out on a site before their study's first ask."""

from collections.abc import Iterable, Iterator

from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import study_from_json
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Announced
from litmus_pipeline.studies.amendments import as_logged


def unlogged_announcements(archive: Archive, studies: Iterable[str]) -> list[Announced]:
    """For each configuration that goes out before its study's first ask."""
    waiting = (name for name in studies if not archive.runs_of(name))
    events = (Announced(study=name, sha256=archive.configs[name][-1].sha256) for name in waiting)
    logged = set(archive.log.events(Announced))
    return [event for event in events if event not in logged]


def unpublished_plans(lab: Lab, studies: Iterable[Study]) -> Iterator[str]:
    """A warning for each study that was never asked, and whose present plan is not the last that a site carried."""
    archive = lab.archive
    announced = {event.study: event.sha256 for event in archive.log.events(Announced)}
    for study in (each for each in studies if each.plan and not archive.runs_of(each.name)):
        plan, digest = as_logged(lab, study).plan, announced.get(study.name)
        public = study_from_json(archive.original_config(digest)).plan if digest else None
        if plan and not (public and public.text == plan.text):
            state = "has changed since it was published" if public else "has not been published"
            first = "Add `draft: false` to its study.yaml, run" if study.name in lab.drafts else "Run"
            yield (
                f"The plan of {study.name} {state}, and the study's page will say so once it is asked. "
                f"{first} `litmus publish` and put the site online before `litmus run`."
            )
