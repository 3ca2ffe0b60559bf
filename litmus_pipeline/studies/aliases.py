"""Proposing aliases from a counts study's replies, and adding them to its alias table."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.readers.text import read_text
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.counts.answer_types import FoldedType
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.withheld import is_stand_in
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.similar import proposed_aliases
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import chosen_studies

_FORMULA = re.compile(r"[=+@]|-(?![\d.]+$)")  # a spreadsheet would run such a cell


class Proposal(NamedTuple):
    alias: str
    alias_replies: int
    answer: str
    answer_replies: int


def propose_aliases(lab: Lab, name: str) -> list[Proposal]:
    """Only answers to the same question are compared. A proposal's answer is in its commonest spelling."""
    study, history = _counts_study(lab, name), StudyHistory(lab, name)
    by_item: dict[str, Counter[str]] = defaultdict(Counter)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for run in history.runs:
        for item, answer, spelling in history.columns(run, "item", "answer", "spelling"):
            if answer in (None, OTHER) or not isinstance(kind := study.types.get(item), FoldedType):
                continue
            entries = zip(kind.entries_of(answer), kind.entries_of(spelling or answer), strict=True)
            for entry, spelt in entries:
                if not is_stand_in(entry) and not _FORMULA.match(entry):
                    by_item[item][entry] += 1
                    spellings[entry][spelt] += 1
    settled, found = set(study.aliases.answers.values()), dict[str, Proposal]()
    for counts in by_item.values():
        for alias, answer in proposed_aliases(counts, settled).items():
            if alias not in found and answer not in found:  # the table points one way, whatever the question
                shown = _commonest(spellings[answer])
                found[alias] = Proposal(alias, counts[alias], shown, counts[answer])
                settled.add(answer)
    return sorted(found.values(), key=lambda each: (each.answer, each.alias))


def _commonest(spellings: Counter[str]) -> str:
    """Ties are settled as in the published tables, whatever the order of the replies."""
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling.isupper(), spelling))


def accept_aliases(lab: Lab, name: str, proposals: Sequence[Proposal]) -> tuple[Path, bool]:
    """Returns the table, and whether the study names it already."""
    aliases, folder = _counts_study(lab, name).aliases, lab.root / "studies" / name
    path = folder / (aliases.file or "aliases.csv")
    text = read_text(path) if path.is_file() and path.suffix.lower() == ".csv" else "alias,answer\n"
    if (
        (aliases.rows and not aliases.file)
        or path.suffix.lower() != ".csv"
        or not re.match(r"alias,answer\r?$", text, re.M)
    ):
        message = (
            "--accept adds only to a CSV file that is headed `alias,answer`. Copy the rows into this table yourself."
        )
        raise BadInput(message, Where(path if aliases.file else folder / "study.yaml"))
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows((each.alias, each.answer) for each in proposals)
    write_whole(path, f"{text.rstrip()}\n{rows.getvalue()}".encode())
    return path, aliases.file is not None


def _counts_study(lab: Lab, name: str) -> CountsStudy:
    (study,) = chosen_studies(lab, [name])
    if not isinstance(study, CountsStudy):
        raise BadInput(f"{name!r} is a {study.kind} study, and only a counts study has aliases. Name one of those.")
    return study
