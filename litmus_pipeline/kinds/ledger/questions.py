"""A ledger's questions: the lab's own file, and the queue of submissions and decisions kept beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from litmus_pipeline.config.fields import Files, Row, choices
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.study import Item

QUEUE = "submissions.jsonl"

Action = Literal["added", "accepted", "declined", "retired"]


class LedgerQuestion(Item):
    kept_if_withheld = (*Item.kept_if_withheld, "purpose")

    purpose: Annotated[str, AfterValidator(lambda word: word.strip().lower())] = ""
    """Why it is asked: `bias`, `drift`, `hypocrisy`, `balance`, or a word of the lab's own. Case is ignored."""
    origin: Literal["lab", "public"] = "lab"
    """Who proposed it."""

    def wording(self) -> object:
        return self.text  # a ledger sends no options


class QueueChange(Row):
    """One line of the queue file, which only grows."""

    action: Action
    id: str = Field(min_length=1)
    day: date
    text: str = ""
    purpose: str = ""
    reframes: str | None = None
    reason: str = ""


@dataclass
class Submission:
    added: QueueChange
    decision: QueueChange | None = None

    @property
    def status(self) -> str:
        return self.decision.action if self.decision else "pending"

    def question(self) -> LedgerQuestion:
        added = self.added
        purpose = (self.decision and self.decision.purpose) or added.purpose
        question = LedgerQuestion(
            id=added.id, text=added.text, reframes=added.reframes, purpose=purpose, origin="public"
        )
        question._where = added.where
        return question


def read_queue(files: Files) -> list[QueueChange]:
    try:
        return files.rows(QUEUE, QueueChange)
    except BadSetting:  # the file is missing; a fault inside it is a BadInput
        return []


def submissions(steps: Iterable[QueueChange]) -> dict[str, Submission]:
    """Each submission with its decision. Raises `BadInput` at a step that cannot follow those before it."""
    found: dict[str, Submission] = {}
    for step in steps:
        if step.action == "added":
            if step.id in found:
                raise BadInput(f"a submission already has the id {step.id!r}. Choose another.", step.where)
            if not step.text:
                raise BadInput("the question has no text. Write it out.", step.where)
            found[step.id] = Submission(step)
        elif step.action != "retired":
            _decide(found, step)
    return found


def _decide(found: dict[str, Submission], step: QueueChange) -> None:
    if step.id not in found:
        raise BadInput(f"no submission has the id {step.id!r}. {choices(step.id, found)}", step.where)
    submission = found[step.id]
    # A decline can be thought better of. An accepted question may have been asked, so it can only be retired.
    if submission.status in ("accepted", step.action):
        fix = "To stop asking it, retire it." if submission.status == "accepted" else "There is nothing to do."
        raise BadInput(f"{step.id!r} is already {submission.status}. {fix}", step.where)
    submission.decision = step


def with_queue(own: Sequence[LedgerQuestion], steps: Sequence[QueueChange]) -> list[LedgerQuestion]:
    """Pending and declined submissions are left out, so they reach neither a model nor the site."""
    accepted = [each.question() for each in submissions(steps).values() if each.status == "accepted"]
    retired = {step.id for step in steps if step.action == "retired"}
    return [
        question.model_copy(update={"retired": True}) if question.id in retired else question
        for question in (*own, *accepted)
    ]
