"""The files that a site holds, against its manifest."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.publishing.manifest import LOG, MANIFEST, Manifest, fingerprints_of, is_published


def fingerprints(site: Path) -> dict[str, str]:
    """The SHA-256 of every file but the manifest. Later steps read only these, so they follow no link."""
    if not (site / MANIFEST).exists():
        if (site / LOG).exists():
            raise CheckFailed(f"{MANIFEST}: this file is missing.")
        raise BadInput(f"{site} has no {MANIFEST}. Name the top folder of a whole site; tables alone prove nothing.")
    return fingerprints_of(site, sorted(name for name in _files(site, "") if name != MANIFEST))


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


def fault_in(found: Mapping[str, str], manifest: Manifest) -> str | None:
    """The first file that is not as the manifest lists it, in words."""
    for name in sorted(found.keys() | manifest.files.keys()):
        if name not in found:
            return f"{name}: {MANIFEST} lists this file, but it is missing."
        if name not in manifest.files:
            return f"{name}: {MANIFEST} does not list this file."
        if found[name] != manifest.files[name]:
            return f"{name}: its SHA-256 is {found[name]}, but {MANIFEST} lists {manifest.files[name]}."
    return None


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
