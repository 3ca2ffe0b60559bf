"""A run as packs. Its index holds what a reader can filter by; its parts hold the words, and load only to be shown."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Raw, Struct, json

from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds.code.verdicts import FAILURES
from litmus_pipeline.kinds.pagekit import ReplyFacts, formats
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.publishing.packs import SUFFIX, encoded
from litmus_pipeline.publishing.viewer.columns import column, derived, parts
from litmus_pipeline.publishing.viewer.prompts import SentPrompt
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call

INDEX = f"calls{SUFFIX}"
FILTERED = ("item", "model", "route", "model_id", "served_model", "condition", "role", "outcome", "other_reason")
_SHOWN = ("id", "text", "repeat", "withheld", "input_tokens", "output_tokens", "line")
_SMALL = 30_000  # bytes of a run's only part that go inside its index, since hosts limit the number of files
_LONGEST_VERDICT = 40  # characters; a longer reading of a review is its vote once more
_NO_PROMPT = SentPrompt()


class PackedCall(Struct, gc=False):
    call: Call
    depth: int  # 0, or for a review one more than that of the call it is about


class RunContent(NamedTuple):
    calls: Sequence[Call]
    prompts: Mapping[str, SentPrompt]  # by call
    facts: ReplyFacts
    files: Mapping[str, tuple[str, str]]  # by segment: its address, and that of its fingerprints
    costs: bool
    follow_ups: Mapping[str, str] = {}  # by call: what the user said before a later turn


def run_packs(content: RunContent) -> Iterator[tuple[str, bytes]]:
    """Each pack's name and JSON, the index last. A part is named by its content, so no cache can mismatch the two."""
    placed = list(in_reading_order(content.calls))
    calls = [each.call for each in placed]
    rows = {call.id: row for row, call in enumerate(calls)}
    prompts = [content.prompts.get(call.id, _NO_PROMPT) for call in calls]
    cuts = list(parts(map(_texts, calls, prompts)))
    listed: list[dict[str, object]] = []
    for cut in cuts:
        part = encoded(_part(calls[cut], prompts[cut], rows, content))
        if len(cuts) == 1 and len(part) <= _SMALL:
            listed.append({"start": cut.start, "columns": Raw(part)})
        else:
            listed.append({"start": cut.start, "file": (name := f"replies-{sha256(part)[:12]}{SUFFIX}")})
            yield name, part
    # The first digits of each id tell which part to open for a call's link.
    hints = "".join(call.id[:4] for call in calls) if len(cuts) > 1 else ""
    columns = _filters(calls, content.facts) | {"depth": column(map(attrgetter("depth"), placed))}
    yield INDEX, encoded({"rows": len(calls), "columns": columns, "parts": listed, "hints": hints})


def in_reading_order(calls: Sequence[Call]) -> Iterator[PackedCall]:
    """By item and model, each call followed by those that judge, run or translate it. A discussion is in its turns."""
    ids = {call.id for call in calls}
    below: dict[str, list[Call]] = defaultdict(list)
    for call in sorted(calls, key=_order):
        below[call.about if call.about in ids else ""].append(call)
    return _with_reviews("", below, 0)


def _order(call: Call) -> tuple[Any, ...]:
    turn = call.repeat if call.role == "turn" else -1
    return call.item, call.role != "creator", turn, call.model, call.condition, call.repeat, call.turn, call.id


def _with_reviews(about: str, below: dict[str, list[Call]], depth: int) -> Iterator[PackedCall]:
    # As a closure this would refer to itself, and keep every run's calls until a full garbage collection.
    for call in below[about]:
        yield PackedCall(call, depth)
        if call.id in below:
            yield from _with_reviews(call.id, below, depth + 1)


def _texts(call: Call, prompt: SentPrompt) -> tuple[str, ...]:
    return call.text, call.citations, *prompt.texts


def _filters(calls: Sequence[Call], facts: ReplyFacts) -> dict[str, list[Any]]:
    """Every value is text, as in a link, and empty where a call has none."""
    columns = {
        name: derived(lambda cell: cell or "", calls, name) for name in (*FILTERED, "settings", "extracted", "host")
    }
    columns["answer"] = derived(_answer, calls, "answer", "spelling", "role")
    columns["turn"] = derived(str, calls, "turn")
    columns["withheld"] = derived(lambda why: "" if why is None else "yes", calls, "withheld")  # a part has the reason
    columns["truncated"] = derived(lambda is_cut: "yes" if is_cut else "", calls, "truncated")
    own = list(map(facts.get, map(attrgetter("id"), calls), repeat({})))
    for label in dict.fromkeys(chain.from_iterable(own)):
        columns[f"fact.{label}"] = column(["" if (cell := each.get(label)) is None else str(cell) for each in own])
    return columns


def _answer(answer: str | None, spelling: str | None, role: str) -> str:
    shown = (answer != OTHER and spelling) or answer or ""
    return shown if role == "answer" or (len(shown) <= _LONGEST_VERDICT and shown[:1] != "{") else ""


def _part(
    calls: Sequence[Call], prompts: Sequence[SentPrompt], rows: Mapping[str, int], content: RunContent
) -> dict[str, list[Any]]:
    columns = {name: column(map(attrgetter(name), calls)) for name in _SHOWN}
    columns |= {name: column(map(attrgetter(name), prompts)) for name in ("system", "messages", "removed")}
    return columns | {
        "parameters": column(map(attrgetter("settings"), prompts)),
        "quotes": derived(lambda ids: tuple((id, rows[id]) for id in ids if id in rows), prompts, "quotes"),
        "follow_up": column(map(content.follow_ups.get, map(attrgetter("id"), calls))),
        "sources": derived(_sources, calls, "citations"),
        "labels": column(map(_labels, map(_is_empty, calls), map(_LABELLED_BY, calls))),
        "why": column(map(_why, calls)),
        "read_from": column(map(_read_from, calls)),
        "read_by": derived(lambda by, reading: None if reading is None else by, calls, "read_by", "extracted"),
        "asked": column([(at := call.asked_at) and _moment(at.timestamp() // 60) for call in calls]),
        "took": derived(lambda seconds: None if seconds is None else formats.seconds(seconds), calls, "latency_s"),
        "cost": derived(_cost if content.costs else lambda *_: None, calls, "role", "file", "cost_usd", "cost_basis"),
        "file": derived(lambda file: content.files.get(file or ""), calls, "file"),
    }


def _sources(citations: str) -> tuple[tuple[str, str | None, str | None], ...]:
    """Each cited address once, with its title and its domain. One with no domain must not be linked."""
    cited = {each["url"]: each for each in json.decode(citations)} if citations else {}
    return tuple((url, each["title"], each["domain"]) for url, each in cited.items())


def _read_from(call: Call) -> str | None:
    is_shown = call.read_from != call.text or call.extracted is not None
    return clip(call.read_from, 300) if call.read_from and is_shown else None


def _is_empty(call: Call) -> bool:
    return call.outcome == "reply" and not call.text and call.withheld is None


_LABELLED_BY = attrgetter("other_reason", "truncated", "refused", "resent", "service", "api", "source")


@lru_cache(maxsize=256)
def _labels(is_empty: bool, fields: tuple[Any, ...]) -> tuple[tuple[str, str], ...]:
    """Each with its tone, as for `ui.badge`."""
    other_reason, truncated, refused, resent, service, api, source = fields
    labels = (
        ("empty", "bad", is_empty and other_reason != "empty"),
        ("cut off", "bad", truncated and other_reason != "cut off"),
        ("marked by the provider" if other_reason else "refused", "bad", refused),
        ("sent again after a crash", "plain", resent),
        (service, "plain", service),
        ("simulated", "simulated", api == "simulated"),
        ("imported", "grey", source),
    )
    return tuple((label, tone) for label, tone, holds in labels if holds)


def _why(call: Call) -> str | None:
    """What became of a call that brought no words of a model."""
    if call.outcome == "error":
        return f"No reply came: {clip(call.cause, 2000) or 'the cause is not known'}."
    if call.outcome == "unsent":
        return f"This is still unanswered: {clip(call.cause, 2000) or 'it was planned, but has not been sent'}."
    if call.role != "execution" or not call.text:
        return None
    verdict, _, failure = call.text.partition(": ")
    if verdict == "pass":
        return "The solution passed every test."
    return f"The solution failed: {FAILURES.get(failure, failure)}."


def _cost(role: str, file: str | None, usd: float | None, basis: str) -> str | None:
    if role == "execution" or not file:
        return None
    return "cost unknown" if usd is None else f"{formats.usd(usd)} {basis}"


@lru_cache(maxsize=1024)
def _moment(minute: float) -> str:
    return formats.moment(datetime.fromtimestamp(minute * 60, UTC))
