"""A run as packs. Its index holds what a reader can filter by; its parts hold the words, and load only to be shown."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec import Raw, json

from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds.code.verdicts import FAILURES
from litmus_pipeline.kinds.pagekit import ReplyFacts, formats
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.publishing.packs import SUFFIX, encoded
from litmus_pipeline.publishing.viewer.columns import column, parts
from litmus_pipeline.publishing.viewer.prompts import SentPrompt
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call

INDEX = f"calls{SUFFIX}"
FILTERED = ("item", "model", "route", "model_id", "served_model", "condition", "role", "outcome", "other_reason")
_SHOWN = ("id", "text", "repeat", "withheld", "input_tokens", "output_tokens", "line")
_SMALL = 30_000  # bytes of a run's only part that go inside its index, since hosts limit the number of files
_LONGEST_VERDICT = 40  # characters; a longer reading of a review is its vote once more


class PackedCall(NamedTuple):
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
    prompts = [content.prompts.get(call.id, SentPrompt()) for call in calls]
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
    columns = _filters(calls, content.facts) | {"depth": column(each.depth for each in placed)}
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


def _texts(call: Call, prompt: SentPrompt) -> list[str]:
    sent = (piece for _, pieces in prompt.messages for piece in pieces)
    return [call.text, call.citations, *prompt.system, *sent, *(value for _, value in prompt.settings)]


def _filters(calls: Sequence[Call], facts: ReplyFacts) -> dict[str, list[Any]]:
    """Every value is text, as in a link, and empty where a call has none."""
    columns = {
        name: column(getattr(call, name) or "" for call in calls)
        for name in (*FILTERED, "settings", "extracted", "host")
    }
    columns["answer"] = column(map(_answer, calls))
    columns["turn"] = column(str(call.turn) for call in calls)
    columns["withheld"] = column("" if call.withheld is None else "yes" for call in calls)  # a part has the reason
    columns["truncated"] = column("yes" if call.truncated else "" for call in calls)
    own = [facts.get(call.id, {}) for call in calls]
    for label in dict.fromkeys(label for each in own for label in each):
        columns[f"fact.{label}"] = column("" if each.get(label) is None else str(each[label]) for each in own)
    return columns


def _answer(call: Call) -> str:
    answer = (call.answer != OTHER and call.spelling) or call.answer or ""
    return answer if call.role == "answer" or (len(answer) <= _LONGEST_VERDICT and answer[:1] != "{") else ""


def _part(
    calls: Sequence[Call], prompts: Sequence[SentPrompt], rows: Mapping[str, int], content: RunContent
) -> dict[str, list[Any]]:
    columns = {name: column(map(attrgetter(name), calls)) for name in _SHOWN}
    columns |= {name: column(map(attrgetter(name), prompts)) for name in ("system", "messages", "removed")}
    return columns | {
        "parameters": column(prompt.settings for prompt in prompts),
        "quotes": column(tuple((id, rows[id]) for id in prompt.quotes if id in rows) for prompt in prompts),
        "follow_up": column(content.follow_ups.get(call.id) for call in calls),
        "sources": column(map(_sources, calls)),
        "labels": column(map(_labels, calls)),
        "why": column(map(_why, calls)),
        "read_from": column(clip(words, 300) if (words := _read_from(call)) else None for call in calls),
        "read_by": column(call.read_by if call.extracted is not None else None for call in calls),
        "asked": column(call.asked_at and _moment(int(call.asked_at.timestamp() // 60)) for call in calls),
        "took": column(None if call.latency_s is None else formats.seconds(call.latency_s) for call in calls),
        "cost": column(_cost(call) if content.costs else None for call in calls),
        "file": column(content.files.get(call.file or "") for call in calls),
    }


def _sources(call: Call) -> tuple[tuple[str, str | None, str | None], ...]:
    """Each cited address once, with its title and its domain. One with no domain must not be linked."""
    cited = {each["url"]: each for each in json.decode(call.citations)} if call.citations else {}
    return tuple((url, each["title"], each["domain"]) for url, each in cited.items())


def _read_from(call: Call) -> str | None:
    return None if call.read_from == call.text and call.extracted is None else call.read_from


def _labels(call: Call) -> tuple[tuple[str, str], ...]:
    """Each with its tone, as for `ui.badge`."""
    is_empty = call.outcome == "reply" and not call.text and call.withheld is None
    labels = (
        ("empty", "bad", is_empty and call.other_reason != "empty"),
        ("cut off", "bad", call.truncated and call.other_reason != "cut off"),
        ("marked by the provider" if call.other_reason else "refused", "bad", call.refused),
        ("sent again after a crash", "plain", call.resent),
        (call.service, "plain", call.service),
        ("simulated", "simulated", call.api == "simulated"),
        ("imported", "grey", call.source),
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


def _cost(call: Call) -> str | None:
    if call.role == "execution" or not call.file:
        return None
    return "cost unknown" if call.cost_usd is None else f"{_usd(call.cost_usd)} {call.cost_basis}"


_usd = lru_cache(maxsize=4096)(formats.usd)


@lru_cache(maxsize=1024)
def _moment(minute: int) -> str:
    return formats.moment(datetime.fromtimestamp(minute * 60, UTC))
