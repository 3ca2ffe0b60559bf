"""A finding's title as it is logged and as it is shown. A log line stays for good, so it quotes no question."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.events import Finding

_QUESTION = "{question}"


def for_the_log(finding: Finding, studies: Mapping[str, Study]) -> Finding:
    """With a placeholder for the words of the finding's question."""
    quoted = _quoted(finding, studies)
    return replace(finding, title=finding.title.replace(quoted, _QUESTION, 1)) if quoted else finding


def for_readers(finding: Finding, studies: Mapping[str, Study]) -> Finding:
    """With the question's words in place of the placeholder."""
    quoted = _quoted(finding, studies)
    if not quoted or quoted in finding.title:  # format 1 logged the words themselves
        return finding
    if studies[finding.study].by_id[finding.item].withheld and _QUESTION not in finding.title:
        return replace(finding, title=re.sub("(?s)“.*”", lambda _: quoted, finding.title))
    return replace(finding, title=finding.title.replace(_QUESTION, quoted, 1))


def _quoted(finding: Finding, studies: Mapping[str, Study]) -> str:
    item = studies[finding.study].by_id.get(finding.item) if finding.study in studies else None
    return f"“{item.text}”" if item else ""
