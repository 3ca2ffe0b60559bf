"""What a study may no longer change once it has been asked."""

from functools import cache

from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.question_parts import StudyPast
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import study_from_json
from litmus_pipeline.record.batches import waiting_slots
from litmus_pipeline.studies.amendments import public_json
from litmus_pipeline.studies.history import StudyHistory


def study_past(lab: Lab, name: str) -> StudyPast:
    """What the reader of a study's questions needs in order to leave the asked ones as they were."""
    if not (configs := lab.archive.configs.get(name)):
        return StudyPast()
    logged = study_from_json(lab.archive.original_config(configs[-1].sha256))
    return StudyPast(logged.by_id, bool(lab.archive.runs_of(name)), cache(lambda: _asked_and_planned(lab, name)[0]))


def refuse_edits(lab: Lab, study: Study) -> None:
    """Compare with the last logged configuration, which passed this same check against the one before it."""
    if not lab.archive.runs_of(study.name):
        return
    logged, current = lab.archive.configs[study.name][-1].sha256, public_json(lab, study)
    if sha256(current) == logged:
        return
    before = StudyHistory(lab, study.name).configurations()[-1]
    settings = Where(lab.root / "studies" / study.name / "study.yaml")
    if before.kind != study.kind:
        raise BadInput(
            f"this study has runs as a {before.kind} study. Restore its kind, and start a new study in another folder.",
            settings,
        )
    _refuse_another_api(lab, study)
    wording = {item.id: item.wording() for item in study_from_json(current).items}
    changed = [item for item in before.items if wording.get(item.id) != item.wording()]
    if not changed:
        return
    asked, planned = _asked_and_planned(lab, study.name)
    # One that is only planned may be reworded. It must stay listed, as its unsent asks are in the tables.
    for old in (item for item in changed if item.id in asked or (item.id in planned and item.id not in wording)):
        if new := next((item for item in study.items if item.id == old.id), None):
            if new.text == old.text and new.options and not old.options:
                raise BadInput(
                    f"question {old.id!r} was asked without options, and its file now gives some. To keep it as it "
                    "was asked, set `columns: {options: null}`. To ask it with them, give it a new id.",
                    new.where or settings,
                )
            raise BadInput(
                f"question {old.id!r} has been edited since it was asked. Restore it ({old.text[:200]!r}), "
                f"and add the new wording as a new question, with `replaces` set to {old.id!r} if it mends a slip, "
                "or else `reframes`.",
                new.where or settings,
            )
        listed = next((Where(item.where.path) for item in study.items if item.where), settings)
        raise BadInput(
            f"question {old.id!r} has been {'asked' if old.id in asked else 'planned'}, and is no longer listed. "
            f"Put it back ({old.text[:200]!r}); to stop asking it, set its `retired` column to true. "
            "Its history stays.",
            listed,
        )


def _refuse_another_api(lab: Lab, study: Study) -> None:
    """A slot names its route, so a rehearsal's replies would fill the real route's slots and join its figures."""
    history = StudyHistory(lab, study.name)
    apis = {member.route: member.api for member in study.roster.values() if member.api != "recorded"}
    members = (member for past in history.configurations() for member in past.roster.values())
    if all(apis.get(member.route, member.api) == member.api for member in members):
        return
    for run in (*history.runs, *history.dropped):
        for call in history.calls(run):
            is_asked = call.outcome == "reply" and call.role != "execution" and not call.source
            if is_asked and apis.get(call.route, call.api) != call.api:
                raise BadInput(
                    f"route {call.route!r} gave replies to study {study.name!r} with `api: {call.api}`, and those of "
                    f"two routes are never mixed. Move the models to a route of another name with "
                    f"`api: {apis[call.route]}`, or restore this one.",
                    read_yaml(lab.root / "litmus.yaml").where("routes", call.route, "api"),
                )


def _asked_and_planned(lab: Lab, name: str) -> tuple[set[str], set[str]]:
    history = StudyHistory(lab, name)
    rows = {row for run in (*history.runs, *history.dropped) for row in history.columns(run, "item", "outcome")}
    waiting = waiting_slots(lab.archive, *(run.id for run in lab.archive.runs_of(name)))
    asked = {item for item, outcome in rows if outcome != "unsent"} | {slot.item for slot in waiting}
    return asked, {item for item, _ in rows}
