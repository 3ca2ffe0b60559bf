"""A drawn match as far as it has got, and the asks that it needs next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from litmus_pipeline.kinds.arena import prompts, rehearsal
from litmus_pipeline.kinds.arena.ballots import BALLOT_SCHEMA
from litmus_pipeline.kinds.arena.draw import Fixture, fixtures_of
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.study import own_name
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call, Message, Slot

# A translation of a reply that used the whole output limit needs more tokens than the English did.
_TRANSLATION_ROOM = 3


@dataclass(frozen=True)
class Play:
    study: ArenaStudy
    run: Run
    fixture: Fixture
    calls: Sequence[Call]

    @cached_property
    def creation(self) -> Call | None:
        return next((call for call in self.calls if call.role == "creator"), None)

    @cached_property
    def task(self) -> str | None:
        if self.fixture.question:
            return self.study.by_id[self.fixture.question].text
        made = self.creation
        return (
            made.text
            if made and (made.withheld_facts or made.text.strip()) and made.length and not made.refused
            else None
        )

    @cached_property
    def replies(self) -> list[Call]:
        """Those given so far, in the order of `Fixture.speakers`."""
        given = [call for call in self.calls if call.role in ("answer", "turn") and call.outcome == "reply"]
        return sorted(given, key=lambda call: (call.repeat, call.model != self.fixture.a))

    @property
    def is_played(self) -> bool:
        return len(self.replies) == len(self.fixture.speakers)

    @property
    def failure(self) -> str | None:
        """Why the match can never be judged. A contestant's refusal or empty reply is judged like any other."""
        if self.creation and self.creation.outcome != "unsent" and self.task is None:
            return f"the creator, {self.creation.model}, gave no task"
        failed = sorted(c.model for c in self.calls if c.role in ("answer", "turn") and c.outcome == "error")
        return f"no reply came from {' or '.join(failed)}" if failed else None

    def asks(self) -> Iterator[Ask]:
        """Every ask that can be planned by now, made already or not, but for the ballots."""
        fixture = self.fixture
        if fixture.creator and fixture.topic:
            prompt = prompts.creator_prompt(fixture.type, fixture.topic)
            yield from self._ask(fixture.creator, "creator", prompt, rehearsal=rehearsal.tasks(fixture))
        if self.task is None:
            return
        if fixture.type == "task":
            for speaker in fixture.speakers:
                yield from self._ask(speaker, "answer", self.task, rehearsal=[rehearsal.answer(self.study, speaker)])
        else:
            earlier: list[Slot] = []
            for turn, speaker in enumerate(fixture.speakers):
                messages = prompts.discussion(self.task, earlier)
                yield from self._ask(speaker, "turn", messages, repeat=turn, rehearsal=[rehearsal.turn(turn)])
                route = fixture.routes[speaker]
                earlier.append(Slot(self.study.name, self.run.id, "turn", fixture.id, speaker, route, repeat=turn))
        if self.is_played:
            yield from self._translations(self.task)

    def ballot_asks(self) -> Iterator[Ask]:
        if self.task is None or not self.is_played:
            return
        for judge, first in sorted(self.fixture.shown_first.items()):
            said = [("First" if call.model == first else "Second", call.text) for call in self.replies]
            # A discussion only makes sense in the order in which it happened, so there it is the labels that move.
            prompt = prompts.judge_prompt(self.task, sorted(said) if self.fixture.type == "task" else said)
            yield from self._ask(
                judge,
                "judge",
                prompt,
                about=next(call.id for call in self.replies if call.model == first),
                system=prompts.JUDGE_SYSTEM,
                schema=BALLOT_SCHEMA,
                max_tokens=self.study.judge_max_tokens,
                rehearsal=[rehearsal.ballot(self.study, self.fixture, judge)],
            )

    def _translations(self, task: str) -> Iterator[Ask]:
        if self.fixture.translator is None:
            return
        texts = [(self.creation.id if self.creation else "", task), *((call.id, call.text) for call in self.replies)]
        room = self.study.max_tokens and self.study.max_tokens * _TRANSLATION_ROOM
        for language in self.fixture.languages:
            for about, text in texts:
                if text.strip():
                    yield from self._ask(
                        self.fixture.translator,
                        "translation",
                        prompts.translation_prompt(text, language),
                        condition=language,
                        about=about,
                        max_tokens=room,
                        rehearsal=[f"(A simulated translation into {language}.)"],
                    )

    def _ask(self, model: str, role: str, prompt: str | Sequence[Message], **settings: Any) -> Iterator[Ask]:
        # Over another route it would be another slot, and a finished match would be paid for again.
        member = self.study.roster.get(model)
        if member and member.route == self.fixture.routes[model]:
            question = self.fixture.question
            yield self.study.ask(self.run, self.fixture.id, model, prompt, role=role, question=question, **settings)


def plays_of(study: ArenaStudy, run: Run, calls: Sequence[Call]) -> list[Play]:
    by_match = defaultdict(list)
    for call in calls:
        by_match[call.item].append(call)
    return [_play(study, run, fixture, by_match[fixture.id]) for fixture in fixtures_of(run)]


def _play(study: ArenaStudy, run: Run, fixture: Fixture, calls: Sequence[Call]) -> Play:
    """A seat belongs to the id that first answered in it, so a later id never finishes an earlier one's match."""
    seats = {call.id: own_name(call.model, fixture.routes) for call in calls}
    first = {seats[call.id]: (call.model, call.route) for call in reversed(calls) if call.outcome != "unsent"}
    if all(name == subject for name, (subject, _) in first.items()):
        return Play(study, run, fixture, calls)
    seated = [replace(call, model=first.get(seats[call.id], (call.model,))[0]) for call in calls]
    return Play(study, run, fixture.renamed(first), seated)
