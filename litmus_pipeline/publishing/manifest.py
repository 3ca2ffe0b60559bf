"""A site's `manifest.json`: what built the site, and the fingerprint of every other file."""

import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from zlib_ng import gzip_ng

from litmus_pipeline.common.files import NO_CONVERSION, sha256_of_file
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.record.packing import DAMAGED

MANIFEST = "manifest.json"
FORMAT = 3
LOG = "raw/log.jsonl"

RECEIPT = ".litmus-export.json"
# What a site that is a git checkout has at its top. A publish keeps them.
CHECKOUT_FILES = (".git", ".github", ".gitignore", "CNAME")
# Written with every site: GitHub Pages is to serve the files as they are, and git is to keep their line ends.
HOST_FILES = {".nojekyll": b"", ".gitattributes": NO_CONVERSION}
NOT_PUBLISHED = frozenset({*CHECKOUT_FILES, *HOST_FILES, RECEIPT})
# What Finder and Explorer leave in any folder that they show.
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|[Dd]esktop\.ini")

Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
# Versions get printed inside a command for the reader to run.
Version = Annotated[str, Meta(pattern=r"\A[0-9][0-9A-Za-z.+]{0,63}\Z")]

_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}"
_PATH = re.compile(rf"(\.well-known/)?{_NAME}(/{_NAME})*")


class Manifest(Struct, omit_defaults=True):
    format: int
    litmus: Version
    libraries: dict[str, Version]  # those whose version shows in a published byte
    head: Sha256
    files: dict[str, Sha256]
    study: Annotated[str, Meta(pattern=rf"\A({_NAME})?\Z")] = ""  # in a release: the one study that it holds


class _Versioned(Struct):
    format: int


def libraries() -> dict[str, str]:
    """DuckDB signs each Parquet file, Plotly's script is copied in, and the others give domains and statistics."""
    return {name: version(name) for name in ("duckdb", "numpy", "plotly", "publicsuffixlist", "scipy")}


def is_compressed(path: str) -> bool:
    """Whether Litmus compressed this file of a site. A lab's own files stand as they are."""
    return path.endswith(".gz") and path.startswith(("raw/", "data/"))


def fingerprint_of(site: Path, path: str) -> str:
    """The SHA-256 by which the manifest lists a file. For a compressed one it is that of the content."""
    if not is_compressed(path):
        return sha256_of_file(site / path)
    try:
        with gzip_ng.open(site / path) as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except DAMAGED as error:
        raise CheckFailed(f"{path}: this file has changed, and cannot be unpacked ({error}).") from None


def fingerprints_of(site: Path, paths: Sequence[str]) -> dict[str, str]:
    with ThreadPoolExecutor(2) as threads:
        return dict(zip(paths, threads.map(partial(fingerprint_of, site), paths), strict=True))


def stays_inside(path: str) -> bool:
    """Whether this is a path such as Litmus writes, which cannot lead out of its folder on any system."""
    return _PATH.fullmatch(path) is not None


def is_published(path: str) -> bool:
    """Whether a file in a site's folder is part of what the manifest must list."""
    return path not in NOT_PUBLISHED and not _LITTER.fullmatch(path.rpartition("/")[2])


def site_in(folder: Path) -> Path:
    """A lab's site, or the folder itself if it is not a lab."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Name a lab, or a copy of its site on this machine.")
    if not (folder / "litmus.yaml").is_file():
        return folder
    if not (folder / "site").is_dir():
        raise BadInput(f"the lab in {folder} has no site yet. Run `litmus publish` there.")
    return folder / "site"


def write_manifest(site: Path, manifest: Manifest) -> None:
    (site / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")


def read_manifest(site: Path, *, any_format: bool = False) -> Manifest:
    """Later formats keep these fields, so `any_format` is enough for checking fingerprints."""
    data = (site / MANIFEST).read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) > FORMAT and not any_format:
            raise CheckFailed(f"{MANIFEST}: format {found} is newer than this Litmus reads ({FORMAT}). Upgrade Litmus.")
        manifest = msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise CheckFailed(f"{MANIFEST}: this is not a site's manifest ({error}).") from None
    manifest.files = {name: digest for name, digest in manifest.files.items() if is_published(name)}
    for name in manifest.files:
        if not stays_inside(name):
            raise CheckFailed(f"{MANIFEST}: {name!r} is not a path inside the site.")
    return manifest
