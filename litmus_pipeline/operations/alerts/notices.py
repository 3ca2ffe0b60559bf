"""An alert, and the message that tells of one or more."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from msgspec import Struct

from litmus_pipeline import redaction
from litmus_pipeline.common.terminal import plain
from litmus_pipeline.lab.folder import Lab

Topic = Literal["failure", "incomplete", "missed", "errors", "budget", "version", "release", "shift", "unusual", "test"]

HEADINGS: dict[Topic, str] = {
    "failure": "a run or a check failed",
    "incomplete": "a run stopped with asks unsent",
    "missed": "a day was missed",
    "errors": "the error rate is high",
    "budget": "a budget was reached",
    "version": "a model's version changed",
    "release": "a release changed a model's results",
    "shift": "answers shifted",
    "unusual": "a day or an edition was unusual",
    "test": "a test of the alerts",
}
LINE_CHARACTERS = 600


class Alert(Struct, frozen=True):
    topic: Topic
    key: str  # the same news has the same key
    text: str


def one_line(lab: Lab, text: str) -> str:
    """Short and on one line, without keys or this machine's paths."""
    masked = redaction.mask_text(text.replace(f"{lab.root}/", ""), lab.all_keys(), redaction.private_words(lab.root))
    line = plain(" ".join(redaction.mask_absolute_paths(masked).split())).encode(errors="replace").decode()
    return line if len(line) <= LINE_CHARACTERS else f"{line[: LINE_CHARACTERS - 1]}…"


class Notice(NamedTuple):
    subject: str
    lines: list[str]

    @classmethod
    def of(cls, lab: Lab, alerts: Sequence[Alert]) -> Self:
        """The alerts share a topic."""
        subject = f"{one_line(lab, lab.settings.title)[:80]}: {HEADINGS[alerts[0].topic]}"
        return cls(subject, [alert.text for alert in alerts])
