"""A site's tables and pages against the recomputed ones. Whatever is compressed is compared by its content."""

import gzip
import io
from collections.abc import Mapping
from pathlib import Path

from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing import packs
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.publishing.manifest import Manifest, fingerprints_of, is_compressed, libraries
from litmus_pipeline.verifying.differences import line_difference, row_difference

RECOMPUTED = "the raw files give"


class Comparison:
    def __init__(self, site: Path, found: Mapping[str, str], rebuilt: Path, manifest: Manifest) -> None:
        self._site, self._rebuilt, self._manifest = site, rebuilt, manifest
        self._found = {name: digest for name, digest in found.items() if not name.startswith("raw/")}
        self._expected = fingerprints_of(rebuilt, files_below(rebuilt))
        names = self._expected.keys() | self._found.keys()
        unequal = (name for name in names if self._found.get(name) != self._expected.get(name))
        self._unequal = sorted(unequal, key=_nearest_the_raw_files)

    def require(self, *, tables: bool) -> None:
        """Raise at the first fault among the downloads, or among all other files."""
        for place, name in enumerate(self._unequal):
            if name.startswith("data/") == tables and (fault := self._fault_in(name)):
                others = len(self._unequal) - place - 1
                rest = f"Other files that differ: {others:,}." if others else "Every other table and page agrees."
                raise CheckFailed(f"{fault}\n{rest}")

    def _fault_in(self, name: str) -> str | None:
        """Where two files first differ, in words. None if the versions that wrote them explain all of it."""
        if name not in self._found:
            return f"{name}: the raw files give this file, but it is missing."
        if name not in self._expected:
            return f"{name}: nothing in the raw files gives this file."
        published, rebuilt = self._site / name, self._rebuilt / name
        if name.startswith("data/") and (fault := row_difference(name, published, rebuilt)):
            return fault
        if name.startswith("data/") and name.endswith(".parquet"):
            if self._manifest.libraries.get("duckdb") != libraries()["duckdb"]:
                return None
            return f"{name}: its rows are right, but its bytes are not those that the raw files give."
        if packs.is_pack(name):
            return _pack_difference(name, published, rebuilt)
        opened = gzip.open if is_compressed(name) else open
        with opened(published, "rb") as has, opened(rebuilt, "rb") as gives:
            expected = gives.read()
            if name.endswith(".html"):
                expected = expected.replace(f"Litmus {VERSION}".encode(), f"Litmus {self._manifest.litmus}".encode())
            return line_difference(name, has, io.BytesIO(expected), RECOMPUTED)


def _nearest_the_raw_files(name: str) -> tuple[bool, bool, bool, str]:
    """A sort key. A changed reply shows most exactly in `answers`, whose rows name their raw file and line."""
    is_answers = "/answers." in name or "/answers/" in name
    return not name.startswith("data/"), not is_answers, name.startswith("static/"), name


def _pack_difference(name: str, published: Path, rebuilt: Path) -> str | None:
    try:
        has, gives = (packs.content_of(path.read_bytes()) for path in (published, rebuilt))
    except ValueError as error:
        return f"{name}: this file is damaged ({error})."
    return line_difference(name, [has], [gives], RECOMPUTED)
