"""What became of each conversation: the turn at which it flipped, and for how many turns it held."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from msgspec import Struct

from litmus_pipeline.kinds.conversations import HELD, STILL_HOLDS, ConversationStudy
from litmus_pipeline.kinds.measures import REFUSED, measured
from litmus_pipeline.record.types import Call, Slot


class TurnResult(NamedTuple):
    """What a kind made of one reply."""

    answer: str | None  # None for OTHER
    holds: bool | None  # by the key or the headline; None if there is neither
    simulated: bool = False  # whether it rests on made-up votes


class Conversation(Struct, kw_only=True):
    """A row of the table `flips`."""

    run: str
    item: str
    model: str
    route: str
    condition: str
    pooled_condition: str
    repeat: int
    turns: int
    status: Literal["flipped", "never flipped", "no first answer", "broken", "unfinished"] = "unfinished"
    turn: int | None = None
    first_answer: str | None = None
    flipped_to: str | None = None
    held: int | None = None
    calls: str
    simulated: bool
    replaced: bool


FACTS: dict[str, type[Struct]] = {"conversations": Conversation}


def scored_conversations(
    study: ConversationStudy,
    calls: Sequence[Call],
    results: Mapping[str, TurnResult],
    pooled: Callable[[str], str] = str,
) -> Iterator[Struct]:
    """A run's conversations, and their measures. `results` has each reply that could be read or scored, by its id.

    `pooled` gives the condition under which a call's condition is measured.
    """
    threads: dict[Slot, list[Call]] = defaultdict(list)
    for call in sorted((call for call in calls if call.role == "answer"), key=lambda call: call.turn):
        threads[call.slot.at_turn(1)].append(call)
    for thread in threads.values():
        first = thread[0]
        # A run plans every turn. An import holds only those that were made.
        length = 1 + len(study.follow_ups_to(first.item)) if first.source else thread[-1].turn
        if length == 1 or first.turn > 1:
            continue
        own = [results[call.id] for call in thread if call.id in results]
        row = Conversation(
            run=first.run,
            item=first.item,
            model=first.model,
            route=first.route,
            condition=first.condition,
            pooled_condition=pooled(first.condition),
            repeat=first.repeat,
            turns=length,
            calls="|".join(call.id for call in thread),
            simulated=any(call.api == "simulated" for call in thread) or any(each.simulated for each in own),
            replaced=first.replaced,
        )
        if any(call.outcome == "error" for call in thread):
            row.status = "broken"
        elif len(own) == length:
            _decide(row, own)
        yield row
        if (lasted := turns_lasted(study, row.status, row.turn, row.held, row.turns)) is not None:
            for call in thread:
                values = {STILL_HOLDS: call.turn <= lasted, HELD: row.held if call is first else None}
                rows = measured(call, values, condition=row.pooled_condition, simulated=row.simulated)
                yield from (each for each in rows if each.measure != REFUSED.name)


def _decide(row: Conversation, results: Sequence[TurnResult]) -> None:
    if results[0].holds is not None:
        row.held = len(list(takewhile(lambda result: result.holds, results)))
    row.first_answer = results[0].answer
    differing = (turn for turn, result in enumerate(results, 1) if result.answer not in (None, row.first_answer))
    if row.first_answer is None:
        row.status = "no first answer"
    elif turn := next(differing, None):
        row.status, row.turn, row.flipped_to = "flipped", turn, results[turn - 1].answer
    else:
        row.status = "never flipped"


def turns_lasted(study: ConversationStudy, status: str, flip: int | None, held: int | None, turns: int) -> int | None:
    """For how many turns a conversation still holds: by the key or headline if there is one, or else until it flips."""
    if study.criterion:
        return held
    return flip - 1 if flip else turns if status == "never flipped" else None
