"""A reply in JSON is read from its answer field, and never from its other fields."""

import json
import re
from collections.abc import Callable

from litmus_pipeline.reading import FoundAnswer

_OBJECT = re.compile(r"""\{\s*+["'][^"'\n]{1,60}["']\s*+:""")
_CLOSING_BRACE = re.compile(r"\}(?=[ \r]*+(?:$|```))", re.MULTILINE)
# By a pattern, not a parser: models leave line breaks and quotation marks unescaped in their reasoning.
_FIELD = re.compile(r"""(?<!\\)["'](?P<final>final[ _]?)?(?:answers?|choices?|rating|score)["']\s*+:\s*+""", re.I)
_ONLY_FIELD = re.compile(r"""\{\s*+"(?!reason|expla|thought|analysis|error|refusal|message)[^"]++"\s*+:\s*+""", re.I)
_SINGLE_QUOTED = re.compile(r"'([^'\n]*+)'")
_AFTER_A_VALUE = re.compile(r"[ \r]*+(?:\n|\}|,\s*+(?:[\"'}]|\Z))")
_LEAD_IN = re.compile(r"(?:^(?:Here|Sure|[^\n]{0,200}JSON)[^\n]{0,200}:\s*+)?(?:```\w*+\s*+)?\Z", re.MULTILINE)
_FENCE = re.compile(r"\A\s*+```")
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_MOST_FIELDS = 50


def read_json_first(reply: str, find: Callable[[str], FoundAnswer | None]) -> FoundAnswer | None:
    """Apply the reader `find` to the reply, in which a JSON object gives way to "Final answer:" and its answer field.

    The words around the object stay, since they may quote it or take it back.
    """
    if not (opening := _OBJECT.search(reply)):
        return find(reply)
    fields = list(_FIELD.finditer(reply, opening.start()))[-_MOST_FIELDS:]
    fields = [field for field in fields if field["final"]] or fields
    closing = _CLOSING_BRACE.search(reply, fields[-1].end() if fields else opening.end())
    end = closing.end() if closing else reply.rfind("}") + 1 or len(reply)
    before = reply[: opening.start()]
    before = before[:-500] + _LEAD_IN.sub("", before[-500:], count=1)
    after = _FENCE.sub("", reply[end:])
    if not fields:
        if before.rpartition("\n")[2].strip():  # an object in the middle of a sentence is part of that sentence
            return find(reply)
        only = _ONLY_FIELD.match(reply, opening.start())
        if not only or before.strip() or reply[_value(reply, only.end())[1] : end].strip() != "}":
            return find(f"{before}\n\n{after}")
        fields = [only]
    values = [_value(reply, field.end()) for field in fields]
    value, value_end = values[-1]
    if not value or any(other != value for other, _ in values):
        return None
    if not (found := find(f"{before}Final answer: {value}\n{after}")):
        return None
    words = found.words if found.words in reply else reply[fields[-1].start() : value_end].lstrip("{ \n")[:300]
    return found._replace(words=words, opens=found.opens and fields[0].start() < opening.end())


def _value(reply: str, start: int) -> tuple[str, int]:
    """The value at `start` as text, and where it ends. It is empty unless it is a whole scalar or a list of them."""
    try:
        value, end = _DECODER.raw_decode(reply, start)
    except (ValueError, RecursionError):
        quoted = _SINGLE_QUOTED.match(reply, start)
        value, end = (quoted[1], quoted.end()) if quoted else (None, start)
    entries = value if isinstance(value, list) else [value]
    if not _AFTER_A_VALUE.match(reply, end) or not all(isinstance(entry, str | bool) for entry in entries):
        return "", end
    # A lone surrogate can be written in JSON, and cannot be stored.
    return "; ".join(map(str, entries)).strip().encode(errors="replace").decode(), end
