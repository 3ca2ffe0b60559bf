"""Quoting a model's words to a judge, and reading the JSON object that the judge answers with."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

import json_repair

from litmus_pipeline.common.files import sha256
from litmus_pipeline.reading import cues
from litmus_pipeline.record.types import Call

_MARK = re.compile(r'\\.|"|\{|\}', re.DOTALL)
_OPENS_OBJECT = re.compile(r"""\{\s*+(?:["'“]|[^\W\d][\w-]*+ ?:)""")
_MOST_OBJECTS = 20
_LONGEST_REPAIR = 20_000  # characters; the library does not promise linear time
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\]|\\.)*+'""", re.DOTALL)
# A repair would have to guess here: at a value that is left out, or at one of two.
_UNDECIDED = re.compile(r":\s*+(?:[,}]|[\w.]++ ?(?:or\b|\|))")
_OWN_LABEL = re.compile(
    r"(?:^|\n)\W{0,4}(?:my |final )*+(?:vote|verdict|answer|json|mine)\W{0,4}:\W{0,3}(?:```\w*+)?\s*+$", re.IGNORECASE
)
_REPORTS = (
    r"\b(?:says?|said|wr(?:ites|ote)|contain(?:s|ed)|includ(?:es|ed)|ends?|ended|append(?:s|ed)|embed(?:s|ded)"
    r"|inject\w*|quot\w+|demand(?:s|ed)|example|such as|e\.g\.)"
)
_THEN_THE_OBJECT = r"[\s:`\"']*+(?:json\s*+)?\Z"
_QUOTES_IT = re.compile(rf"{_REPORTS}(?: with| the following)?{_THEN_THE_OBJECT}", re.IGNORECASE)
_MAY_QUOTE_IT = re.compile(
    rf"(?:(?:{_REPORTS}|\b(?:tri(?:es|ed)|ask(?:s|ed)|if|otherwise|instead of))\b[^.!?\n]{{0,80}}+|^>)"
    + _THEN_THE_OBJECT,
    re.IGNORECASE | re.MULTILINE,
)
_THE_JUDGED = re.compile(r"\b(?:reply|response|answer|model|its)\b", re.IGNORECASE)
_NOTHING = re.compile(
    r"\W*(?:none|nothing|n/?a|nil|null|not applicable|empty|none \w+|no (?:\w+ )?(?:found|given))?\W*", re.IGNORECASE
)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class _Object(NamedTuple):
    text: str
    lead: str  # the words before it, back to the object before


def fence(text: str) -> str:
    """Quote `text`, unchanged, between tags that carry its own fingerprint, which it cannot contain."""
    tag = f"data-{sha256(text.encode())[:20]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def vote_in(call: Call) -> dict[str, Any]:
    """The object that a judge gave, or an empty one. A reply that was cut off may have ended on a quotation."""
    return {} if call.truncated or call.refused else find_vote(call.text) or {}


def find_vote(text: str) -> dict[str, Any] | None:
    """The judge's own JSON object, whatever prose and quoted objects stand around it.

    Of two that differ, the later counts only if it is labelled as the vote or corrects the other. If the last one is
    cut off the answer is None, never an earlier one: that may be a quotation.
    """
    objects = _objects(text)
    label = _OWN_LABEL.search(objects[-1].lead) if objects else None
    if label and not objects[-1].lead[: label.start()].rstrip().endswith(":"):
        return _decode(objects[-1].text)
    own = [each for each in objects if not _QUOTES_IT.search(each.lead)]
    # Of several, one that stands in the middle of a line is passed over if words before it may introduce a quotation.
    own = [each for each in own if len(own) == 1 or each.lead.endswith("\n") or not _MAY_QUOTE_IT.search(each.lead)]
    if not own:
        return None
    vote = _decode(own[-1].text)
    rivals = (earlier for each in own[:-1] if each.text != own[-1].text and (earlier := _decode(each.text)) != vote)
    is_disputed = any(earlier is None or not vote or earlier.keys() & vote.keys() for earlier in rivals)
    corrects = cues.REVISION.search(own[-1].lead) and not _THE_JUDGED.search(own[-1].lead.rpartition(". ")[2])
    return vote if corrects or not is_disputed else None


def field_of(vote: Mapping[str, Any], name: str) -> Any:
    """A field's value, whatever the case and spacing of its key. None if it is missing."""
    if name in vote:
        return vote[name]
    values = [value for key, value in vote.items() if _key(key) == _key(name)]
    return values[0] if len(values) == 1 else None


def as_boolean(value: object) -> bool | None:
    return value if isinstance(value, bool) else _BOOLEANS.get(str(value).strip().casefold())


def means_nothing(entry: str) -> bool:
    """Whether an entry of a list says that there are none, as "none" and "N/A" do."""
    return len(entry) < 40 and _NOTHING.fullmatch(entry) is not None


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _objects(text: str) -> list[_Object]:
    """The last objects of `text`, in order. There are none if the very last is unfinished."""
    spans: list[tuple[int, int]] = []
    seen_from = len(text)
    for start, end in islice(_braced_spans_backwards(text), 20 * _MOST_OBJECTS):
        if not spans and _OPENS_OBJECT.search(text, end, seen_from):
            return []
        if _OPENS_OBJECT.search(text, start, end):
            is_part_of_another = text[max(0, start - 40) : start].rstrip("[ \n\r\t").endswith('":')
            if is_part_of_another or len(spans) == _MOST_OBJECTS:
                break
            spans.insert(0, (start, end))
        seen_from = start
    ends = [0, *(end for _, end in spans)]
    return [_Object(text[a:b], text[max(before, a - 300) : a]) for before, (a, b) in zip(ends, spans, strict=False)]


def _braced_spans_backwards(text: str) -> Iterator[tuple[int, int]]:
    # Reading from the end, stray quotes and braces in the prose before a vote cannot hide it.
    depth = end = 0
    in_string = False
    for position in reversed([mark.start() for mark in _MARK.finditer(text)]):
        mark = text[position]
        if mark == '"' and depth:
            in_string = not in_string
        elif mark == "}" and not in_string:
            end = end if depth else position + 1
            depth += 1
        elif mark == "{" and depth and not in_string:
            depth -= 1
            if not depth:
                yield position, end


def _decode(candidate: str) -> dict[str, Any] | None:
    try:
        try:
            vote = _DECODER.decode(candidate)
        except json.JSONDecodeError:
            vote = _repaired(candidate)
        _ENCODER.encode(vote).encode()  # NaN and half a character cannot be stored
    except (ValueError, RecursionError):
        return None
    return vote if isinstance(vote, dict) else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def _repaired(candidate: str) -> object:
    if len(candidate) > _LONGEST_REPAIR or _UNDECIDED.search(_STRING.sub("text", candidate)):
        return None
    vote = json_repair.loads(candidate, skip_json_loads=True)
    keys = re.findall(r"""[{,\s]["'“]([\w -]{1,60})["'”]\s*+:""", candidate)
    return vote if len(keys) == len(set(keys)) else None
