"""Finding the replies of a run that a later request may quote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.calls import reply_text
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Sealed
from litmus_pipeline.record.types import REVIEW_ROLES, Record, Slot
from litmus_pipeline.routes.copies import redact


class QuotedReplies:
    """Reads a run's originals only as far as it must. It is asked about segments in the order sealed."""

    def __init__(self, archive: Archive, run: Run, kind: str) -> None:
        self._archive = archive
        self._kind = kind_named(kind)
        self._segments = archive.segments[run.id]
        self._read = 0
        self._unread: dict[str, Record] = {}
        self._texts: dict[str, str] = {}
        self._by_item: dict[str, dict[str, Slot]] = defaultdict(dict)

    def shown_to(self, slot: Slot, sealed: Sealed) -> dict[str, str]:
        """By id, the published text of each reply that the call was shown.

        Segments after `sealed` play no part, so that a copy stays the same as its run goes on.
        """
        if not (slot.about or self._kind.in_rounds):
            return {}
        replies = self._by_item[slot.item]
        while (self._kind.in_rounds or slot.about not in replies) and sealed in self._segments[self._read :]:
            for record in _replies(self._archive.originals(self._segments[self._read])):
                self._by_item[record.slot.item][reply := record.slot.id] = record.slot
                self._unread[reply] = record
            self._read += 1
        named = replies if self._kind.in_rounds else replies.keys() & {slot.about}
        return {reply: self._text(reply) for reply in named if self._kind.was_shown(slot, replies[reply])}

    def _text(self, reply: str) -> str:
        if reply not in self._texts:
            self._texts[reply] = reply_text(redact(self._unread.pop(reply), costs=False))
        return self._texts[reply]


def _replies(records: Iterable[Record]) -> Iterator[Record]:
    return (record for record in records if record.outcome == "reply" and record.slot.role not in REVIEW_ROLES)
