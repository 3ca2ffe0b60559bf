"""The files in a site's `raw` folder against its log."""

from collections.abc import Mapping
from pathlib import Path

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.manifest import LOG, Manifest
from litmus_pipeline.publishing.raw_files import listed_files
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.log import earlier_parts
from litmus_pipeline.record.packing import pieces, published_name, unpack
from litmus_pipeline.verifying.log_rules import check_log


def check_files(archive: Archive, found: Mapping[str, str], manifest: Manifest) -> None:
    """`found` has the fingerprint of each of the site's files."""

    def name_of(path: Path) -> str:
        return path.relative_to(archive.root.parent).as_posix()

    check_log(archive.log)
    logged = {LOG, *map(name_of, earlier_parts(archive.log.path))}
    for file, (_, digest) in listed_files(archive).items():
        name = f"raw/{file if manifest.format == 1 else published_name(file)}"
        if name not in found:
            raise CheckFailed(f"{name}: the log lists this file, but it is missing.")
        later = pieces(archive.root / file)[1:]
        logged.update([name, *map(name_of, later)])
        if (has := sha256(unpack(archive.root / file)) if later else found[name]) != digest:
            raise CheckFailed(f"{name}: this file has changed. Its SHA-256 is {has}, but the log has {digest}.")
    for name in found:
        if name.startswith("raw/") and name not in logged:
            raise CheckFailed(f"{name}: the log does not list this file. It was added, or its entry was removed.")
