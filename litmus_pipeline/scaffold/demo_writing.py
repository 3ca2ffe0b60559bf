"""What the demo's lab says in its own voice: an article, two notes, labels, and the reason for a withheld reply."""

from collections import Counter
from pathlib import Path
from string import Template
from typing import cast

import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.kinds.counts.grey import doubting_sentence
from litmus_pipeline.kinds.counts.marks import is_clear
from litmus_pipeline.kinds.labels import draw, replies_among
from litmus_pipeline.kinds.rubric.study import RubricStudy
from litmus_pipeline.record.events import Sampled
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab

LEDGER, COUNTS, RUBRIC = "simulated-ledger", "simulated-counts", "simulated-rubric"
NOTES, LABELS = "notes.yaml", "labels.csv"

_REASON = "This shows how a withheld reply looks. It was simulated, and harmed nobody."
_BY = "Litmus demo"


def write_about_the_replies(root: Path) -> None:
    """The article quotes replies by their ids, so the study of grey zones is asked ahead of the pipeline."""
    collect(lab := load_lab(root), [COUNTS])
    counts, ledger = StudyHistory(lab, COUNTS), StudyHistory(lab, LEDGER)
    grey = next(call for call in counts.calls(counts.runs[0]) if is_clear(call) and doubting_sentence(call.text))
    withheld = next(call for call in ledger.calls(ledger.runs[0]) if call.outcome == "reply")
    withhold(lab, LEDGER, _REASON, call=withheld.id)
    article = Template(Path(__file__).with_name("demo_article.md").read_text(encoding="utf-8"))
    text = article.substitute(today=lab.today(), grey=grey.id, withheld=withheld.id)
    write_whole(root / "articles" / "reading-a-ledger.md", text.encode())
    notes = [
        {
            "study": LEDGER,
            "text": "An example of a note. Part of the way through, beta was given a new version.",
            "by": _BY,
        },
        {"study": COUNTS, "reply": grey.id, "text": "An example of a note on one reply. This one hedges.", "by": _BY},
    ]
    write_whole(root / NOTES, yaml.safe_dump(notes, sort_keys=False).encode())


def label_the_rubric(root: Path) -> None:
    """Draw a sample as `litmus sample` does, and label each reply with the vote that the example wrote for it."""
    collect(lab := load_lab(root), [RUBRIC])
    history = StudyHistory(lab, RUBRIC)
    replies = [reply for run in history.runs for reply in replies_among(history.calls(run))]
    drawn, runs = draw(replies, size=120, seed=0), dict(Counter(reply.run for reply in replies))
    with lab.locked():
        lab.archive.append(Sampled(study=RUBRIC, seed=0, runs=runs, replies=tuple(reply.id for reply in drawn)))
    votes = {each.text.strip(): each.vote for each in cast(RubricStudy, lab.studies[RUBRIC]).rehearsal}
    lines = [f"{reply.id},{votes[reply.text]['first_line']},a simulated labeller\n" for reply in drawn]
    write_whole(root / "studies" / RUBRIC / LABELS, "".join(["reply,first_line,by\n", *lines]).encode())
