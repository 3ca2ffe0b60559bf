"""A site's tables and pages against the recomputed ones."""

import io
from collections.abc import Mapping
from pathlib import Path

from litmus_pipeline.common.files import sha256_of_file
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.assemble import files_below, libraries
from litmus_pipeline.publishing.manifest import Manifest
from litmus_pipeline.verifying.differences import line_difference, row_difference

RECOMPUTED = "the raw files give"


def compare(site: Path, found: Mapping[str, str], rebuilt: Path, manifest: Manifest) -> None:
    expected = {name: sha256_of_file(rebuilt / name) for name in files_below(rebuilt)}
    names = sorted(
        expected.keys() | {name for name in found if not name.startswith("raw/")}, key=_nearest_the_raw_files
    )
    for place, name in enumerate(names):
        if name not in found:
            fault = f"{name}: the raw files give this file, but it is missing."
        elif name not in expected:
            fault = f"{name}: nothing in the raw files gives this file."
        elif found[name] == expected[name] or not (fault := _difference(name, site, rebuilt, manifest) or ""):
            continue
        others = sum(found.get(other) != expected.get(other) for other in names[place + 1 :])
        rest = f"Other files that differ: {others:,}." if others else "Every other table and page agrees."
        raise CheckFailed(f"{fault}\n{rest}")


def _nearest_the_raw_files(name: str) -> tuple[bool, bool, bool, str]:
    """A sort key. A changed reply shows most exactly in `answers`, whose rows name their raw file and line."""
    return not name.startswith("data/"), "/answers." not in name, name.startswith("static/"), name


def _difference(name: str, site: Path, rebuilt: Path, manifest: Manifest) -> str | None:
    """Where two files first differ, in words. None if the versions that wrote them explain all of it."""
    if name.startswith("data/") and (fault := row_difference(name, site / name, rebuilt / name)):
        return fault
    if name.endswith(".parquet"):
        if manifest.libraries.get("duckdb") != libraries()["duckdb"]:
            return None
        return f"{name}: its rows are right, but its bytes are not those that the raw files give."
    expected = (rebuilt / name).read_bytes()
    if name.endswith(".html"):
        expected = expected.replace(f"Litmus {VERSION}".encode(), f"Litmus {manifest.litmus}".encode())
    with (site / name).open("rb") as published:
        return line_difference(name, published, io.BytesIO(expected), RECOMPUTED)
