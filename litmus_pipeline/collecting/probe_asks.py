"""One real ask of each sort that a study makes, for `litmus check --live` to try."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.coded import CodedRows, coded
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.kinds.turns import ready
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call

DRAWS = 25  # days of a kind that draws its asks, so that every model meets each of its roles
MADE_UP_REPLY = "It depends on the details. The usual answer is yes, but check before you rely on it."


class MadeUpHistory:
    """The history of a study that has only one run, whose replies are made up."""

    runs: Sequence[Run] = ()
    dropped: Sequence[Run] = ()

    def __init__(self, study: Study) -> None:
        self.study = study
        self.replies: dict[str, Call] = {}

    def answer(self, asks: Iterable[Ask]) -> None:
        for ask in asks:
            text = ask.rehearsal[0] if ask.rehearsal else MADE_UP_REPLY
            self.replies[ask.slot.id] = reply_to(self.study, ask, text)

    def calls(self, run: Run) -> Sequence[Call]:
        return list(self.replies.values())

    def columns(self, run: Run, *names: str) -> Iterator[tuple[Any, ...]]:
        return (tuple(getattr(call, name) for name in names) for call in self.replies.values())

    def coded(self, runs: Sequence[Run], *names: str) -> CodedRows:
        return coded(self.columns(run, *names) for run in runs)

    def study_at(self, run: Run) -> Study:
        return self.study

    def study_of_file(self, file: str | None) -> Study:
        return self.study

    def configurations(self) -> Sequence[Study]:
        return [self.study]

    def names_of(self, run: Run) -> dict[str, tuple[str, str]]:
        return {name: (name, member.route) for name, member in self.study.roster.items()}

    def first_name(self, model: str, route: str) -> tuple[str, str]:
        return model, route

    def member(self, model: str, route: str, model_id: str, before: Run | None = None) -> Member | None:
        return self.study.roster.get(model)


def reply_to(study: Study, ask: Ask, text: str, *, truncated: bool = False, refused: bool = False) -> Call:
    """The call that a reply makes, read by the study's own rules."""
    call = Call.of(ask.slot, ask.day, outcome="reply", text=text, truncated=truncated, refused=refused)
    call.answer = kind_named(study.kind).parse(study, call)
    return call


def sample_asks(study: Study, day: date) -> list[Ask]:
    """An ask for each model in each of its roles, due or not. Reviewers of any sort are shown a made-up reply."""
    kind, asks = kind_named(study.kind), []
    for seed in range(DRAWS):
        history = MadeUpHistory(study)
        run = Run(id=f"{study.name}-{day}-0", study=study.name, day=day, config="", seed=seed)
        run = replace(run, draw=kind.draw(study, run, history))
        asks += _one_of_each_sort(_asks_of(study, run, history))
        if run.draw is None:
            break
    return _one_of_each_sort(asks)


def _asks_of(study: Study, run: Run, history: MadeUpHistory) -> Iterator[Ask]:
    kind = kind_named(study.kind)
    while fresh := ready(
        (ask for ask in kind.plan(study, run, history) if ask.slot.id not in history.replies), history.calls(run)
    ):
        yield from fresh
        history.answer(fresh if kind.in_rounds else _one_of_each_sort(fresh))
        if not kind.in_rounds:
            break
    yield from kind.review(study, run, replies := history.calls(run))
    unread = [replace(reply, answer=OTHER, other_reason="unreadable") for reply in replies]
    yield from (ask for ask in kind.review(study, run, unread) if ask.slot.role == "extractor")


def _one_of_each_sort(asks: Iterable[Ask]) -> list[Ask]:
    """The first for each model and role, and the first with a system prompt where only some have one."""
    first: dict[tuple[str, str, bool], Ask] = {}
    for ask in asks:
        first.setdefault((ask.slot.model, ask.slot.role, ask.system is None), ask)
    return list(first.values())
