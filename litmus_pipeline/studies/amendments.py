"""Logging the resolved configuration, less all that is private."""

import json

from litmus_pipeline.common.files import sha256
from litmus_pipeline.gate.configs import as_text, copy_configs, remove_private, with_settings_that_hide
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB, latest_configs, study_from_json
from litmus_pipeline.record.events import Event, Renamed, Unlisted
from litmus_pipeline.studies.pictures import store_pictures
from litmus_pipeline.studies.renames import pending_renames


def record(lab: Lab) -> dict[str, str]:
    """Log every configuration that has changed. Returns each study's fingerprint.

    Of a draft that has been published before, only the settings that hide something are logged.
    """
    archive = lab.archive
    snapshots = {LAB: lab.masked(as_text(lab.settings.profile().model_dump(mode="json"))).encode()}
    snapshots |= {name: public_json(lab, study) for name, study in lab.studies.items()}
    listed = latest_configs(archive)
    events: list[Event] = [*store_pictures(lab)]
    for name in sorted(listed.keys() & lab.drafts.keys()):
        data = with_settings_that_hide(archive.original_config(listed[name]), lab.drafts[name])
        if listed[name] != sha256(data):
            events.append(archive.store_config(name, data))
    for name, data in snapshots.items():
        if listed.get(name) != sha256(data):
            if name != LAB and (renames := pending_renames(lab, study_from_json(data))):
                events.append(Renamed(study=name, names=tuple(renames)))
            events.append(archive.store_config(name, data))
    present = {*snapshots, *lab.invalid, *lab.drafts}
    archive.append(*events, *(Unlisted(study=n) for n in listed if n not in present and not archive.runs_of(n)))
    copy_configs(archive)
    return {name: sha256(snapshots[name]) for name in lab.studies}


def public_json(lab: Lab, study: Study) -> bytes:
    """The study as it is logged. If that says what the last logged one says, it is those very bytes."""
    fields = study.model_dump(mode="json")
    remove_private(study, fields, lab.settings.publish_costs and study.publish_costs, study.publish_columns)
    data = lab.masked(as_text(fields)).encode()
    if (configs := lab.archive.configs.get(study.name)) and sha256(data) != configs[-1].sha256:
        # A new version of Litmus may add settings. At their defaults they amend nothing.
        last = lab.archive.original_config(configs[-1].sha256)
        if study_from_json(last).model_dump(mode="json") == json.loads(data):
            return last
    return data


def as_logged(lab: Lab, study: Study) -> Study:
    """The study as it compares with its own past, in which keys and local paths are masked."""
    text = as_text(study.model_dump(mode="json"))
    return study if (masked := lab.masked(text)) == text else study_from_json(masked.encode())
