"""What the kinds that count short answers share: how a reply is read, and the extractor."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from litmus_pipeline.kinds.base import Kind
from litmus_pipeline.kinds.study import Keys, Study
from litmus_pipeline.reading import FoundAnswer, ParsedAnswer, extractor
from litmus_pipeline.reading.decide import decide, other
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call


class ShortAnswerStudy(Study):
    extractor: str | None = None
    """A model that reads each reply which the rules leave unreadable. Its readings are marked, and shown apart."""

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_models()
        if self.extractor:
            yield ("extractor",), self.extractor


S = TypeVar("S", bound=ShortAnswerStudy)


class ExtractorQuestion(NamedTuple):
    """A question as an extractor is shown it."""

    text: str
    answers: Sequence[str]  # those that it may give; none for free text
    find: Callable[[str], FoundAnswer | None]  # reads its answer, and its quotation
    form: str = ""  # how to give an answer that is not one of `answers`


class ShortAnswerKind(Kind[S]):
    @abstractmethod
    def find(self, study: S, reply: Call) -> FoundAnswer | None:
        """The answer that the reply's words give."""

    @abstractmethod
    def for_extractor(self, study: S, reply: Call) -> ExtractorQuestion: ...

    def read(self, study: S, call: Call) -> ParsedAnswer:
        if call.role == "extractor":
            return ParsedAnswer(None)
        return decide(call, self.find(study, call)) if call.item in study.by_id else other(call)

    def parse(self, study: S, call: Call) -> str | None:
        return self.read(study, call).answer

    def is_reviewed(self, study: S) -> bool:
        return study.extractor is not None

    def review(self, study: S, run: Run, calls: Sequence[Call]) -> Iterator[Ask]:
        if study.extractor is None:
            return
        done = {call.about for call in calls if call.role == "extractor" and call.outcome == "reply"}
        for reply in calls:
            if reply.role == "answer" and reply.other_reason == "unreadable" and reply.id not in done:
                question = self.for_extractor(study, reply)
                yield study.ask(
                    run,
                    reply.item,
                    study.extractor,
                    extractor.prompt(question.text, reply.text, question.answers, question.form),
                    role="extractor",
                    about=reply.id,
                    system=extractor.SYSTEM,
                    schema=extractor.schema(question.answers),
                    rehearsal=extractor.REHEARSAL,
                )

    def extracted(self, study: S, reply: Call, extraction: Call) -> ParsedAnswer | None:
        question = self.for_extractor(study, reply)
        found = extractor.checked(extraction, reply.text, question.answers, question.find)
        return ParsedAnswer(found.answer, None, found.words, found.spelling) if found else None
