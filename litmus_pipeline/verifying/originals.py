"""The published copies against the lab's untouched originals."""

import io
from collections.abc import Iterator
from pathlib import Path

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import CheckFailed, Where
from litmus_pipeline.gate import copies
from litmus_pipeline.gate.configs import config_copy
from litmus_pipeline.gate.pictures import picture_copy
from litmus_pipeline.gate.records import RunCopier
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.manifest import LOG
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Configured, PictureStored, Planned, Sealed
from litmus_pipeline.record.packing import published_name, unpack
from litmus_pipeline.verifying.differences import line_difference


def check(site: Archive, root: Path) -> int:
    """Require each published copy to follow from the lab's original. Returns the number of segments."""
    lab = Archive.of_lab(root)
    # The lab may have gone on since it published.
    for line, head in enumerate(site.log.heads, start=1):
        if lab.log.heads[line - 1 : line] != [head]:
            raise CheckFailed(f"{LOG}:{line}: this entry is not the one in {Where(lab.log.path, line)}.")
    for sealed, copy in _copies(site, lab):
        logged = site.redactions[sealed.file]
        if sha256(copy) == logged.sha256:
            continue
        if logged.rules != copies.RULES:
            raise CheckFailed(
                f"raw/{sealed.file}: this copy follows version {logged.rules} of the redaction rules, and this Litmus "
                f"has version {copies.RULES}. Run `litmus publish`, or verify with the Litmus that built the site."
            )
        name, published = f"raw/{published_name(sealed.file)}", io.BytesIO(unpack(site.copies / sealed.file))
        raise CheckFailed(line_difference(name, published, io.BytesIO(copy), "its original gives"))
    _check_configs(site, lab)
    _check_pictures(site, lab)
    return sum(map(len, site.segments.values()))


def _copies(site: Archive, lab: Archive) -> Iterator[tuple[Planned | Sealed, bytes]]:
    for run in site.runs.values():
        copier = RunCopier(lab, run, as_of=site)
        for file in site.files_of(run.id):
            if logged := site.redactions.get(file.file):
                yield file, copier.copy(file, costs=logged.costs)


def _check_pictures(site: Archive, lab: Archive) -> None:
    for picture in site.log.events(PictureStored):
        logged, copy = site.redactions[picture.file], picture_copy(lab, picture)
        if not logged.withheld and sha256(copy) != logged.sha256:
            raise CheckFailed(
                f"raw/{picture.file}: this is not the copy that its original gives. If Pillow has been upgraded since "
                "it was made, delete data/redacted/pictures and run `litmus publish`."
            )


def _check_configs(site: Archive, lab: Archive) -> None:
    studies = logged_studies(site)
    for config in site.log.events(Configured):
        if logged := site.redactions.get(config.file):
            columns = studies[config.study].publish_columns if config.study in studies else ()
            if sha256(config_copy(lab, config, costs=logged.costs, columns=columns, as_of=site)) != logged.sha256:
                raise CheckFailed(f"raw/{config.file}: this is not the copy that its original gives.")
