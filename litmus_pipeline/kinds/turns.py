"""Asks that wait for earlier replies: a conversation's later turns, and those of an arena's discussion.

A kind plans all of them at once. A message that stands for a reply still to come `awaits` that call.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from litmus_pipeline.reading.votes import fence
from litmus_pipeline.record.types import Ask, Call, Message, Slot

REPLY = "[[reply]]"  # in a user's message that awaits a reply: where that is quoted
EMPTY_REPLY = "(no reply)"  # providers reject a message with no text


def conversation(first: Ask, follow_ups: Sequence[str]) -> Iterator[Ask]:
    """The first ask, and one more for each follow-up."""
    yield (ask := first)
    for turn, text in enumerate(follow_ups, 2):
        messages = [*ask.messages, Message("assistant", "", awaits=ask.slot), Message("user", text)]
        yield (ask := replace(first, slot=first.slot.at_turn(turn), messages=messages))


def with_replies(ask: Ask, replies: Mapping[Slot, Call]) -> Ask:
    """The ask, with the text of each of `replies` that it awaits."""
    given = [replies[slot] for slot in ask.awaits if slot in replies]
    if not given:
        return ask
    messages = [
        _filled(message, replies[message.awaits].text) if message.awaits and message.awaits in replies else message
        for message in ask.messages
    ]
    return replace(ask, messages=messages, quoted={**ask.quoted, **{reply.id: reply.text for reply in given}})


def _filled(message: Message, text: str) -> Message:
    """A model's own words go back as they were. Another's are fenced as data."""
    if message.role == "assistant":
        return replace(message, content=text if text.strip() else EMPTY_REPLY, awaits=None)
    before, _, after = message.content.rpartition(REPLY)
    return replace(message, content=f"{before}{fence(text)}{after}", awaits=None)


def continued(asks: Iterable[Ask], calls: Iterable[Call]) -> list[Ask]:
    """The asks with the replies that are among `calls`, less those that await a call which is not among the asks."""
    replies = {call.slot: call for call in calls if call.outcome == "reply"}
    return reachable(with_replies(ask, replies) for ask in asks)


def reachable(asks: Iterable[Ask], *, on_one_route: bool = False) -> list[Ask]:
    """The asks that await nothing, or only earlier ones that are reachable too."""
    found: dict[Slot, Ask] = {}
    for ask in asks:
        if all(slot in found and (slot.route == ask.slot.route or not on_one_route) for slot in ask.awaits):
            found[ask.slot] = ask
    return list(found.values())


def ready(asks: Iterable[Ask], calls: Iterable[Call]) -> list[Ask]:
    """The asks that can be sent now, with the replies that are among `calls`."""
    return [ask for ask in continued(asks, calls) if not ask.awaits]
