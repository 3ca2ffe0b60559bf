"""A code study's intervals, ranks and comparisons."""

from collections.abc import Iterator

from msgspec import Struct

from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.estimates import groups, mean_intervals, on_boards, ranked_by_mean


def estimates_of(study: CodeStudy, evidence: Evidence) -> Iterator[Struct]:
    tries = evidence.answers().merge(evidence.facts("code_verdicts"), on="call")
    tries = tries[tries["verdict"] != "pending"]
    tries = tries.assign(passed=tries["verdict"] == "pass")
    yield from mean_intervals("passed", tries, ("edition", "model", "route"), "passed")
    for (edition, _), rows in groups(on_boards(study, tries), "edition", "board"):
        yield from ranked_by_mean(rows, "passed", 1, int(edition))
