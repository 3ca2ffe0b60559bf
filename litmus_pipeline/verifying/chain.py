"""The log's chain of fingerprints, which every version of Litmus writes alike."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing.manifest import LOG, MANIFEST, Manifest
from litmus_pipeline.record.log import GENESIS, earlier_parts


class _LinkedEvent(msgspec.Struct, frozen=True):
    event: str = ""
    sha256: str = ""


class _Link(msgspec.Struct):
    previous: str
    what: _LinkedEvent = _LinkedEvent()


def checked_heads(site: Path, found: Mapping[str, str], manifest: Manifest) -> list[str]:
    """The head after each entry. Lines are numbered through all parts of the log."""
    if LOG not in found:
        raise CheckFailed(f"{LOG}: this file is missing.")
    *lines, rest = b"".join(part.read_bytes() for part in (*earlier_parts(site / LOG), site / LOG)).split(b"\n")
    heads = [GENESIS]
    for number, line in enumerate(lines, start=1):
        try:
            link = msgspec.json.decode(line, type=_Link)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CheckFailed(f"{LOG}:{number}: this is not a log entry ({error}).") from None
        if link.previous != heads[-1]:
            raise CheckFailed(
                f"{LOG}:{number}: the chain breaks here: this line or the one before it was changed, "
                "or a line was removed."
            )
        if (is_omitted := link.what.event == "omitted") and not manifest.study:
            raise CheckFailed(f"{LOG}:{number}: an entry is omitted here, which only a release may do.")
        heads.append(link.what.sha256 if is_omitted else sha256(line))
    if rest:
        raise CheckFailed(f"{LOG}:{len(heads)}: this line is cut short.")
    if not lines or heads[-1] != manifest.head:
        raise CheckFailed(
            f"{LOG}:{len(lines)}: the log ends here, at a head other than that of {MANIFEST}. "
            "This line was changed, or lines were added or removed."
        )
    return heads[1:]
