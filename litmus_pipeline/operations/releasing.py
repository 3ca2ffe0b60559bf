"""`litmus release`: one study of the published site, as a site of its own in a zip file."""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from msgspec.structs import replace

from litmus_pipeline.collecting.collector import settle
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.gate.search import search_site
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.assemble import files_below, list_files
from litmus_pipeline.publishing.build_cache import BuildCache
from litmus_pipeline.publishing.manifest import LOG, MANIFEST, read_manifest
from litmus_pipeline.publishing.publish import text_of
from litmus_pipeline.publishing.raw_files import raw_file_jobs
from litmus_pipeline.record.events import Dropped, Finding, Omitted, Withheld
from litmus_pipeline.record.log import Log, earlier_parts
from litmus_pipeline.record.study_archive import StudyArchive
from litmus_pipeline.studies import drafts
from litmus_pipeline.verifying.rebuilding import rebuild

_WITH_WORDS = (Finding, Withheld, Dropped)  # the events that hold a study's headlines and reasons


class ReleaseFile(NamedTuple):
    head: str
    files: int
    notes: list[str]  # what the lab should know before it deposits the file


def release_study(lab: Lab, study: str, out: Path) -> ReleaseFile:
    """Write the zip, whole or not at all. It is built from the published copies, by the steps that `verify` takes."""
    if out.suffix != ".zip" or out.is_dir():
        raise BadInput("a release is a file whose name ends in .zip.", Where(out))
    with lab.locked():
        _require_published(lab, study)
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="litmus-release-") as scratch:
            site = _build(lab, study, Path(scratch))
            manifest = list_files(BuildCache(Path(scratch) / "cache", None, site), lab.archive.log.head, study)
            notes = search_site(lab, manifest.files, partial(text_of, site))
            _zip(site, out)
    if not lab.settings.licence:
        notes.append("The lab names no `licence`, so the release says that it keeps all rights.")
    return ReleaseFile(manifest.head, len(manifest.files) + 1, notes)


def _require_published(lab: Lab, study: str) -> None:
    """Whatever the lab has withheld or made private since its last publish has not yet reached the copies."""
    if study in lab.invalid:
        raise lab.invalid[study]
    if study in lab.drafts:
        raise drafts.refusal(lab, study)
    settle(lab)
    if study not in (published := logged_studies(lab.archive)):
        if study in lab.studies:
            raise BadInput(f"study {study} is private until it is asked. Run `litmus run {study}`, then release it.")
        raise BadInput(f"no study {study!r} is published. {choices(study, published)}")
    last = read_manifest(lab.site) if (lab.site / MANIFEST).is_file() else None
    if not last or (last.head, last.litmus) != (lab.archive.log.head, VERSION):
        raise BadInput("the lab, or Litmus, has changed since the last publish. Run `litmus publish`, and try again.")


def _build(lab: Lab, study: str, scratch: Path) -> Path:
    own, source = StudyArchive(lab.archive.root, lab.archive.copies, study), scratch / "source"
    for write in raw_file_jobs(own, BuildCache(scratch / "cache", None, source)):
        write()
    _omit_others_words(source / LOG, lab.archive.log, own.log)
    site = rebuild(StudyArchive(source / "raw", source / "raw", study), scratch).site
    (source / "raw").rename(site / "raw")
    return site


def _omit_others_words(path: Path, whole: Log, own: Log) -> None:
    """Other studies' entries stay for the sake of the chain, unless they hold words."""
    entries = zip(whole.entries, own.entries, strict=True)
    for part in (*earlier_parts(path), path):
        lines = part.read_bytes().split(b"\n")[:-1]
        for place, (entry, kept) in zip(range(len(lines)), entries, strict=False):
            if isinstance(entry.what, _WITH_WORDS) and isinstance(kept.what, Omitted):
                lines[place] = msgspec.json.encode(replace(entry, what=kept.what))
        part.write_bytes(b"\n".join(lines) + b"\n")


def _zip(site: Path, out: Path) -> None:
    """With no time, owner or order of this machine in it."""
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".release-") as folder:
        with ZipFile(aside := Path(folder) / out.name, "w") as zipped:
            for name in files_below(site):
                member = ZipInfo(name)
                member.external_attr = 0o100644 << 16
                zipped.writestr(member, (site / name).read_bytes(), ZIP_DEFLATED)
        aside.replace(out)
