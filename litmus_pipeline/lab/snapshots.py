"""The resolved configuration as it is logged and published. Publishing reads these, never the lab's own files."""

import json
from functools import lru_cache

from litmus_pipeline import redaction
from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Unlisted

LAB = ""  # the `study` of the lab's own configuration


def record(lab: Lab) -> dict[str, str]:
    """Log every configuration that has changed. Returns each study's fingerprint."""
    snapshots = {LAB: _masked(lab, lab.settings.profile().model_dump(mode="json"))}
    snapshots |= {name: public_json(lab, study) for name, study in lab.studies.items()}
    archive = lab.archive
    listed = _listed(archive)
    present = {*snapshots, *lab.invalid}
    archive.append(
        *(archive.store_config(name, data) for name, data in snapshots.items() if listed.get(name) != sha256(data)),
        *(Unlisted(study=name) for name in listed if name not in present and not archive.runs_of(name)),
    )
    return {name: sha256(snapshots[name]) for name in lab.studies}


def public_json(lab: Lab, study: Study) -> bytes:
    costs = lab.settings.publish_costs
    roster = {name: redaction.public_member(member, costs=costs) for name, member in study.roster.items()}
    return _masked(lab, study.model_copy(update={"roster": roster}).model_dump(mode="json"))


def as_logged(lab: Lab, study: Study) -> Study:
    """The study as it compares with its own past, in which keys and local paths are masked."""
    fields = study.model_dump(mode="json")
    return study if _masked(lab, fields) == _text(fields).encode() else study_from_json(public_json(lab, study))


@lru_cache(maxsize=32)
def study_from_json(data: bytes) -> Study:
    fields = json.loads(data)
    study: Study = kind_named(fields["kind"]).study_type.model_validate(fields)
    return study


def logged_study(archive: Archive, digest: str) -> Study:
    return study_from_json(archive.config(digest))


def logged_studies(archive: Archive) -> dict[str, Study]:
    """Each study's latest configuration. A study with runs stays published even if its folder has gone."""
    return {name: logged_study(archive, digest) for name, digest in _listed(archive).items() if name != LAB}


def logged_profile(archive: Archive) -> Profile:
    return Profile.model_validate_json(archive.config(archive.configs[LAB][-1].sha256))


def _listed(archive: Archive) -> dict[str, str]:
    configs = sorted(archive.configs.items())
    return {name: events[-1].sha256 for name, events in configs if events and name not in archive.unlisted}


def _masked(lab: Lab, fields: object) -> bytes:
    return redaction.mask_text(_text(fields), lab.all_keys(), redaction.private_words(lab.root)).encode()


def _text(fields: object) -> str:
    return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"
