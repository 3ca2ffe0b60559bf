"""The record of one call, as it is stored, and the ask that leads to it."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import astuple, replace

FORMAT = 3
WITHHELD = "[withheld]"  # stands for words that the lab has taken down

Json = dict[str, Any]
Outcome = Literal["reply", "error", "unsent"]
CostBasis = Literal["billed", "priced", "estimated", "unknown"]
Service = Literal["", "batch", "flex"]  # the last two cost less, and may wait in the provider's queue
# `unreachable` sent nothing. With `prompt_cut`, the server answered only a part of the prompt.
Fault = Literal["timeout", "connection", "unreachable", "too_large", "lost", "prompt_cut"]

# Every role but these is planned by `Kind.plan` and belongs to the answering stage.
REVIEW_ROLES = frozenset({"judge", "reader", "extractor", "execution"})
ANSWERING_ROLES = frozenset({"answer", "turn"})  # the replies that a study measures
SLOT_NAMES = ("study", "run", "role", "item", "model", "route", "condition", "repeat", "about", "turn")  # in a `Call`


class Slot(Struct, frozen=True, order=True, gc=False):
    """The identity of a call. A slot gets at most one reply; an error that might pass may be tried again."""

    study: str
    run: str
    role: str  # answer, judge, reader, extractor, creator, turn, translation, execution or probe
    item: str
    model: str
    route: str
    condition: str = ""  # what else varies: a skill, a point of a grid, a judge prompt's version
    repeat: int = 0
    about: str = ""  # for a call that reviews or translates another: that call's id
    variant: int | UnsetType = UNSET  # set where the run already holds this slot for another model of the same name
    original_id: str | UnsetType = UNSET  # copies only: set where `condition` has neutral labels, so cannot give the id
    later_turn: int | UnsetType = msgspec.field(default=UNSET, name="turn")  # from 2. Use `turn` and `at_turn`

    @property
    def id(self) -> str:
        if self.original_id is not UNSET:
            return self.original_id
        *fields, variant, _, turn = astuple(self)
        if variant is not UNSET:
            fields.append(variant)
        if turn is not UNSET:
            fields.append({"turn": turn})
        return hashlib.sha256(msgspec.json.encode(fields)).hexdigest()[:16]

    @property
    def turn(self) -> int:
        """Its place in a conversation, from 1."""
        return 1 if self.later_turn is UNSET else self.later_turn

    def at_turn(self, turn: int) -> "Slot":
        """The slot of another turn of the same conversation."""
        return self if turn == self.turn else replace(self, later_turn=UNSET if turn == 1 else turn, original_id=UNSET)

    @property
    def earlier_turns(self) -> list["Slot"]:
        return [self.at_turn(turn) for turn in range(1, self.turn)]

    def follows(self, other: "Slot") -> bool:
        """Whether this is a later turn of the other's conversation."""
        return self.turn > other.turn and astuple(self)[:-2] == astuple(other)[:-2]


class Message(Struct, frozen=True):
    role: Literal["user", "assistant"]
    content: str
    pictures: tuple[str, ...] = ()  # the id of each, as `record.pictures` makes it
    awaits: Slot | None = None  # the call whose reply belongs in `content`, until that has come


class Ask(Struct, frozen=True, kw_only=True):
    """A call to make. A setting that is None is not sent."""

    slot: Slot
    day: date  # the run's day
    messages: Sequence[Message]
    system: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    schema: Json | None = None  # a JSON Schema for structured output
    searches: int = 0  # how many times the model may use the provider's web search
    quoted: Mapping[str, str] = {}  # by call id: the replies that the messages hold, which the record does not repeat
    rehearsal: Sequence[str] = ()  # made-up replies for the simulated route to choose from; never sent
    planned_as: Slot | None = None  # the slot in the run's plan, if the model or route has been renamed since

    @property
    def recorded_slot(self) -> Slot:
        """The slot that this call's record fills."""
        return self.planned_as or self.slot

    @property
    def awaits(self) -> list[Slot]:
        """The calls that must be answered before this one can be sent."""
        return [message.awaits for message in self.messages if message.awaits]


class Attempt(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One try at a call, with the whole response."""

    at: datetime | None = None  # None only for an imported row with no date
    seconds: float | None = None
    status: int | None = None  # the HTTP status, or a program's exit status
    headers: dict[str, str] = {}
    body: str = ""
    fault: Fault | None = None  # why no whole response came; `lost` was in flight when the process died


class WithheldResult(Struct, kw_only=True, omit_defaults=True):
    """What a copy holds in place of withheld text. Only the original can show that it is true."""

    reason: str
    answer: str | None = None  # as in `Call`
    other_reason: str | None = None
    facts: Json = {}  # what else the study's kind read off the text, such as its length
    # By the fingerprint of an earlier configuration of the study: its result, where that differs from today's.
    earlier: dict[str, "WithheldResult"] = {}


class Record(Struct, kw_only=True, omit_defaults=True, gc=False):
    """One line of a segment.

    A slot may have `unsent` records, which keep the attempts of a run that stopped, before the one that settles it.
    Outside a ledger, an error may be followed by further records.
    """

    format: int
    slot: Slot
    api: str  # whose reader understands the attempts
    model_id: str  # what the provider was asked for
    outcome: Outcome  # as judged when asking; publishing reads the last attempt afresh
    request: Json = {}  # the body as sent
    attempts: list[Attempt] = []
    cause: str = ""  # why it is an error, or unsent
    cost_usd: float | None = None  # of all attempts
    cost_basis: CostBasis = "unknown"
    held_usd: float | None = None  # the reservation kept for attempts whose cost never came back
    service: Service = ""
    resent: bool = False  # an earlier try at this slot was lost in flight, and may have been charged
    reopens: bool = False  # it makes the slot unsent again, since its refusal or error was settled without evidence
    source: str = ""  # for an imported call: the name of its file
    order: str = ""  # for an imported call: the question's options as they were shown, such as CABD
    address: str = ""  # originals only: the route's `base_url`, which tells a renamed route from another one
    private: list[str] = []  # originals only: this machine's paths and names, for redaction to mask
    quotes: list[str] = []  # the calls whose reply stands in `request` as `[[reply ID]]`
    withheld: WithheldResult | None = None  # copies only
    removed: list[str] = []  # copies only: the fields left out
    masked: list[str] = []  # in what places a key or a local path was masked


class RecordOutline(Struct, gc=False):
    """A record without its request and responses, which is several times as quick to read."""

    format: int
    slot: Slot
    api: str
    outcome: Outcome
    attempts: tuple[msgspec.Raw, ...] = ()
    cost_usd: float | None = None


class Call(Struct, gc=False):
    """One planned slot and what became of it, read from the redacted records.

    `model` and `route` are the subject's names today, which are not the slot's if either has been renamed.
    """

    id: str
    study: str
    run: str
    day: date
    role: str
    item: str
    model: str
    route: str
    condition: str = ""
    repeat: int = 0
    about: str = ""
    outcome: Outcome = "unsent"
    text: str = ""  # the answer as given, without reasoning; empty unless the outcome is a reply
    answer: str | None = None  # `Kind.read` of a reply; an extractor never changes it
    spelling: str | None = None  # `answer` or `extracted` with the reply's own capitals, where that is folded text
    other_reason: str | None = None  # why the answer is OTHER: refused, cut off, empty or unreadable
    read_from: str | None = None  # the words of the reply that gave `answer`, `extracted` or a refusal
    read_by: str | None = None  # `rules`, or the name of the extractor that gave `extracted`
    extracted: str | None = None  # what an extractor read in a reply that the rules could not
    truncated: bool = False
    refused: bool = False  # a refusal, a content filter or a moderation block
    cause: str = ""
    api: str = ""
    model_id: str = ""
    settings: str = ""  # for an answer: those that change a model's answers, in words
    stands_for: str = ""  # the present model whose ask it settled before a change of settings parted the two
    replaced: bool = False  # whether another question replaces its own, so that it counts in no figure
    served_model: str | None = None
    host: str | None = None  # who served it, where the route says so
    turn: int = 1  # its place in a conversation
    blocked: bool = False  # unsent, because an earlier turn ended in an error
    citations: str = ""  # for a reply that could search: the sources that the provider reported, as a JSON list
    asked_at: datetime | None = None
    latency_s: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    cost_basis: CostBasis = "unknown"
    held_usd: float | None = None
    service: Service = ""
    resent: bool = False
    withheld: str | None = None  # the reason, if the lab has taken the text down; `text` is then empty
    withheld_facts: str = ""  # for a withheld reply: its `facts` as JSON
    source: str = ""
    order: str = ""  # as in its record
    code_sha256: str = ""  # for an execution: of the program that was run
    format: int = FORMAT  # of the record that settled it
    records: int = 0  # how many records the slot has
    settled: int = 0  # how many of those are replies or errors; an error may be followed by another
    transient: bool = False  # for an error: whether asking again might bring a reply
    file: str | None = None  # the segment of its last record, and that record's line
    line: int | None = None

    @classmethod
    def of(cls, slot: Slot, day: date, **fields: Any) -> "Call":
        """The call of `slot`, unsent unless `fields` say more."""
        names = slot.role, slot.item, slot.model, slot.route, slot.condition, slot.repeat, slot.about
        call = cls(slot.id, slot.study, slot.run, day, *names, turn=slot.turn)
        return replace(call, **fields) if fields else call

    @property
    def facts(self) -> Json:
        """What the study's kind read off the text, where that is not published. Otherwise it is empty."""
        facts: Json = msgspec.json.decode(self.withheld_facts or "{}")
        return facts

    @property
    def length(self) -> int:
        """Of the text in characters, or as `facts` give it."""
        return int(self.facts.get("characters", 0)) if self.withheld_facts else len(self.text)

    @property
    def slot(self) -> Slot:
        """The slot that an ask for this call would have today."""
        return Slot(
            self.study, self.run, self.role, self.item, self.model, self.route, self.condition, self.repeat, self.about
        ).at_turn(self.turn)
