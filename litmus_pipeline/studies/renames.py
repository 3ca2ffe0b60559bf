"""Finding the models and routes that a lab has renamed since a study's configuration was last logged."""

from litmus_pipeline.calls.subjects import Name, Subjects
from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Rename

# Two names for one id, with different values of these, are two models.
_REQUEST = ("id", "temperature", "reasoning_effort", "hosts", "extra")


def pending_renames(lab: Lab, study: Study) -> list[Rename]:
    """`study` is as it would be logged. A name that is gone is matched with a new one for the same model."""
    if not lab.archive.runs_of(study.name):
        return []
    subjects = Subjects(lab.archive, study)
    follows_names = kind_named(study.kind).follows_names
    past = {each.name: each.member for each in subjects.past}
    now = {(name, member.route): member for name, member in study.roster.items()}
    known = {(each.name, each.member.id) for each in subjects.past}
    gone = [name for name in past if name not in now or not (follows_names or now[name].id == past[name].id)]
    new = [name for name in now if name not in past or not (follows_names or (name, now[name].id) in known)]

    renames = []
    # A model that kept its name has the first claim on its own past.
    for old, name in sorted(((old, name) for old in gone for name in new), key=lambda pair: pair[0][0] != pair[1][0]):
        if old == name or old not in gone or name not in new or not _is_same_model(old, past[old], name, now[name]):
            continue
        if old[1] == name[1] or _is_same_route(lab, subjects, study, old[1], name[1]):
            renames.append(Rename(*old, *name))
            gone.remove(old)
            new.remove(name)
    return renames


def _is_same_model(old: Name, before: Member, name: Name, after: Member) -> bool:
    if before.api != after.api or after.succeeds == old[0]:
        return False
    if before.id == after.id.rpartition("@")[0]:  # format 1 logged only the last part of a path
        before = before.model_copy(update={"id": after.id})
    return old[0] == name[0] or all(getattr(before, setting) == getattr(after, setting) for setting in _REQUEST)


def _is_same_route(lab: Lab, subjects: Subjects, study: Study, old: str, new: str) -> bool:
    """The old name is gone, and the new one has the address of its last call. Format 1 kept no address."""
    if old in lab.settings.routes:
        return False
    archive = lab.archive
    for run in reversed(archive.runs_of(study.name)):
        for sealed in reversed(archive.segments[run.id]):
            for record in archive.originals(sealed):
                _, route = subjects.renamed((record.slot.model, record.slot.route), run.id)
                if route == old and not record.source and record.slot.role != "execution":
                    return record.format == 1 or record.address == (lab.settings.routes[new].base_url or "")
    return True
