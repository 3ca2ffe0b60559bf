"""Changes to a ledger's queue of submissions. The lab's own file of questions is only ever read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.folder import Folder
from litmus_pipeline.config.readers.rows import id_from
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.ledger.questions import QUEUE, Action, QueueChange, Submission, read_queue, submissions
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.lab.folder import Lab


@dataclass(frozen=True)
class Queue:
    lab: Lab
    study: Ledger

    @classmethod
    def of(cls, lab: Lab, name: str) -> "Queue":
        ledgers = {key: study for key, study in lab.studies.items() if isinstance(study, Ledger)}
        if name not in ledgers:
            raise BadInput(f"this lab has no ledger called {name!r}. {choices(name, ledgers)}")
        return cls(lab, ledgers[name])

    @property
    def folder(self) -> Path:
        return self.lab.root / "studies" / self.study.name

    def steps(self) -> list[QueueChange]:
        return read_queue(Folder(self.folder))

    def submissions(self) -> dict[str, Submission]:
        return submissions(self.steps())

    def add(self, text: str, *, id: str | None = None, purpose: str = "", reframes: str | None = None) -> str:
        """Queue a submission, and give its id."""
        text = text.strip()
        id = (id or "").strip() or id_from(text.encode(errors="replace").decode())
        with self._appending("added", id, text=text, purpose=purpose, reframes=reframes) as step:
            if not id.isprintable():
                raise BadInput(f"the id {id!r} holds a line break or a hidden character. Type it again.")
            queued = [each.question() for each in self.submissions().values()]
            for known in (*self.study.questions, *queued):
                if known.text.casefold().split() == text.casefold().split():
                    raise BadInput(f"this question is already there, as {known.id!r}. There is nothing to add.")
            self._must_fit(step)
        return id

    def accept(self, id: str, *, purpose: str = "") -> None:
        with self._appending("accepted", id, purpose=purpose):
            submission = self.submissions().get(id)
            if submission and submission.status != "accepted":
                self._must_fit(submission.added)

    def decline(self, id: str, reason: str) -> None:
        with self._appending("declined", id, reason=reason.strip()) as step:
            if not step.reason:
                raise BadInput("a decline keeps its reason. Give one with --reason.")

    def retire(self, id: str, reason: str = "") -> None:
        questions = {question.id: question for question in self.study.questions}
        with self._appending("retired", id, reason=reason.strip()):
            if id not in questions:
                fix = "To turn a submission down, decline it." if id in self.submissions() else choices(id, questions)
                raise BadInput(f"the study has no question {id!r}. {fix}")
            if questions[id].retired:
                raise BadInput(f"{id!r} is already retired. There is nothing to do.")

    def _must_fit(self, added: QueueChange) -> None:
        """Refuse now what would make the study invalid later."""
        ids = {question.id for question in self.study.questions}
        if added.id in ids:
            raise BadInput(f"a question of the study already has the id {added.id!r}. Use another, with --id.")
        if added.reframes is not None and added.reframes not in ids:
            raise BadInput(f"there is no question {added.reframes!r} to reframe. {choices(added.reframes, ids)}")

    @contextmanager
    def _appending(self, action: Action, id: str, **fields: str | None) -> Iterator[QueueChange]:
        """Append a step to the queue, if the block raises nothing and the step can follow the earlier ones."""
        try:
            step = QueueChange.model_validate({"action": action, "id": id, "day": self.lab.today(), **fields})
            line = step.model_dump_json(exclude_defaults=True).encode()
        except ValueError as error:
            raise BadInput("the id is empty, or some text is not valid UTF-8. Type it again.") from error
        with self.lab.locked():
            yield step
            submissions([*self.steps(), step])
            path = self.folder / QUEUE
            earlier = path.read_bytes().splitlines() if path.exists() else []
            write_whole(path, b"\n".join([*earlier, line, b""]))
