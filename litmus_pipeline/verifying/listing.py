"""The files that a site holds, against its manifest."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from litmus_pipeline.common.files import sha256, sha256_of_file
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.publishing.assemble import LOG
from litmus_pipeline.publishing.manifest import MANIFEST, Manifest, is_published


def fingerprints(site: Path) -> dict[str, str]:
    """The SHA-256 of every file but the manifest. Later steps read only these, so they follow no link."""
    if not (site / MANIFEST).exists():
        if (site / LOG).exists():
            raise CheckFailed(f"{MANIFEST}: this file is missing.")
        raise BadInput(f"{site} has no {MANIFEST}. Name the top folder of a whole site; tables alone prove nothing.")
    return {name: sha256_of_file(site / name) for name in sorted(_files(site, "")) if name != MANIFEST}


def with_line_ends_restored(site: Path, found: dict[str, str], manifest: Manifest, copy: Path) -> int:
    """If git turned line ends into CRLF, make `copy` the site as it was published, and mend `found` to match.

    A file is restored only if that gives it the manifest's fingerprint. Returns the number of such files.
    """
    changed = (name for name, digest in manifest.files.items() if found.get(name, digest) != digest)
    restored = {name for name in changed if sha256(_unix(site / name)) == manifest.files[name]}
    for name in found if restored else ():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(_unix(site / name) if name in restored else (site / name).read_bytes())
    found.update({name: manifest.files[name] for name in restored})
    return len(restored)


def _unix(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def check_manifest(found: Mapping[str, str], manifest: Manifest) -> None:
    for name in sorted(found.keys() | manifest.files.keys()):
        if name not in found:
            raise CheckFailed(f"{name}: {MANIFEST} lists this file, but it is missing.")
        if name not in manifest.files:
            raise CheckFailed(f"{name}: {MANIFEST} does not list this file.")
        if found[name] != manifest.files[name]:
            raise CheckFailed(f"{name}: its SHA-256 is {found[name]}, but {MANIFEST} lists {manifest.files[name]}.")


def _files(site: Path, folder: str) -> Iterator[str]:
    for entry in list(os.scandir(site / folder)):
        name = folder + entry.name
        if not is_published(name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files(site, f"{name}/")
        elif entry.is_file(follow_symlinks=False):
            yield name
        else:
            raise CheckFailed(f"{name}: this is a link or a special file. A site holds only plain files.")
