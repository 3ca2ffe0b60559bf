"""The configurations that the log holds. Publishing reads these, never the lab's own files."""

import json
from functools import lru_cache

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.archive import Archive

LAB = ""  # the `study` of the lab's own configuration, and of its live checks
# By the configurations' fingerprints. Each run of a long history looks this up.
_COSTS: dict[tuple[tuple[str, str], ...], dict[str, bool]] = {}


@lru_cache(maxsize=256)
def study_from_json(data: bytes) -> Study:
    fields = json.loads(data)
    study: Study = kind_named(fields["kind"]).study_type.model_validate(fields)
    return study


def logged_study(archive: Archive, digest: str) -> Study:
    return study_from_json(archive.config(digest))


def logged_studies(archive: Archive) -> dict[str, Study]:
    """Each study's latest configuration. A study with runs stays published even if its folder has gone."""
    return {name: logged_study(archive, digest) for name, digest in latest_configs(archive).items() if name != LAB}


def logged_profile(archive: Archive) -> Profile:
    return Profile.model_validate_json(archive.config(archive.configs[LAB][-1].sha256))


def latest_configs(archive: Archive) -> dict[str, str]:
    """The fingerprint of the latest configuration of the lab and of each study that is listed."""
    configs = sorted(archive.configs.items())
    return {name: events[-1].sha256 for name, events in configs if events and name not in archive.unlisted}


def published_costs(archive: Archive) -> dict[str, bool]:
    """Whether each study's costs are published. A live check's would give away any study's prices."""
    latest = tuple(latest_configs(archive).items())
    if latest not in _COSTS:
        lab = logged_profile(archive).publish_costs
        studies = {name: lab and study.publish_costs for name, study in logged_studies(archive).items()}
        _COSTS[latest] = studies | {LAB: lab and all(studies.values())}
    return _COSTS[latest]
