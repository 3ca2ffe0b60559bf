"""YAML as data with a line for every key. It is built from the parser's events, so that limits hold as it grows."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from litmus_pipeline.config.readers.scalars import Bare
from litmus_pipeline.config.readers.text import quoted, read_text, unix_lines
from litmus_pipeline.errors import BadInput, Where

MAX_DEPTH = 32
MAX_ALIASED = 50_000  # values that aliases may add in all
MAX_ALIASED_TEXT = 5_000_000  # and their characters

Keys = tuple[str | int, ...]

TOO_DEEP = f"this is nested more than {MAX_DEPTH} levels deep. Flatten it."
_QUOTE = "Check the indentation, and put quotes around text that holds ': ' or starts with a symbol."
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as the parser counts lines
_NUMBER_SIGN = re.compile(r" #[0-9]")
_COLON = re.compile(r"\s*(:|$)")


class Tree(NamedTuple):
    value: Any
    lines: dict[Keys, int]


class _Anchored(NamedTuple):
    value: Any
    values: int
    characters: int


def read_tree(path: Path) -> Tree:
    text = read_text(path)
    try:
        return _Builder(path, text).tree()
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, path, text) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise BadInput("YAML allows no control characters. Remove the one on this line.", Where(path, line)) from None


def _syntax_fault(error: yaml.MarkedYAMLError, path: Path, text: str) -> BadInput:
    lines = unix_lines(text).split("\n")
    number = error.problem_mark.line if error.problem_mark else 0
    if error.context_mark and re.search("flow|key|quoted", str(error.context)):
        number = error.context_mark.line  # where the unclosed quote, bracket or key began
    line = lines[number] if number < len(lines) else ""
    if "\t" in line[: len(line) - len(line.lstrip())]:
        fix = "Indent with spaces, not tabs."
    elif line.startswith("```"):
        fix = "Remove the lines of backticks."
    elif "\xa0" in "".join(lines[max(number - 1, 0) : number + 1]):
        fix = "There is a no-break space here or just above, as in text from a web page. Type an ordinary one."
    elif "nesting" in str(error.problem):  # the parser looks ahead, and may see it first
        return BadInput(TOO_DEEP, Where(path, number + 1))
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        fix = "Put text that holds a backslash in single quotes."
    elif "flow" in str(error.context) or "quoted" in str(error.context):
        fix = "Close the quote or the bracket, or put the whole text in quotes."
    else:
        fix = _QUOTE
    return BadInput(f"this is not valid YAML ({error.problem}). {fix}", Where(path, number + 1))


class _Builder:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.source = _LINE_BREAK.split(text)
        self.events = yaml.parse(text, Loader=yaml.CSafeLoader)
        self.lines: dict[Keys, int] = {}
        self.anchors: dict[str, _Anchored] = {}
        self.values = self.characters = self.aliased = self.aliased_text = 0

    def tree(self) -> Tree:
        value = None
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                if (document := self._node(event, ())) is None:
                    continue
                if value is not None:
                    raise self._fault("a second YAML document starts here. Remove the `---` above it.", event)
                value = document
        return Tree(value, self.lines)

    def _node(self, event: Any, keys: Keys) -> Any:
        self.lines.setdefault(keys, event.start_mark.line + 1)
        if len(keys) > MAX_DEPTH:
            raise self._fault(TOO_DEEP, event)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, keys)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._fault("YAML tags are not read. Put quotes around text that starts with '!'.", event)
        values, characters = self.values, self.characters
        self.values += 1
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(keys)
        else:
            value = self._mapping(keys)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(value, self.values - values, self.characters - characters)
        return value

    def _scalar(self, event: yaml.ScalarEvent) -> Any:
        self.characters += len(event.value)
        if event.style or event.tag:
            return event.value
        if event.value and self._is_followed_by(_NUMBER_SIGN, event):
            raise self._fault("YAML takes all from ' #' on for a comment. Put quotes around the text.", event)
        return None if event.value in ("", "~", "null") else Bare(event.value)

    def _sequence(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.append(self._node(event, (*keys, len(items))))
        return items

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fault("a key must be plain text. Put quotes around text that starts with '{'.", event)
            key: Any = event
            here = (*keys, key.value)
            if key.value in own:
                message = f"{quoted(key.value)} is already given on line {self.lines[here]}. Keep one of the two."
                raise self._fault(message, key)
            self.lines[here] = key.start_mark.line + 1
            self.characters += len(key.value)
            own[key.value] = self._node(next(self.events), here)
            if own[key.value] is None and not self._is_followed_by(_COLON, key):
                raise self._fault(_stray(key.value), key)
        return self._merged(own, keys) if "<<" in own else own

    def _merged(self, own: dict[str, Any], keys: Keys) -> dict[str, Any]:
        given = own.pop("<<")
        merged: dict[str, Any] = {}
        for source in reversed(given) if isinstance(given, list) else [given]:
            if not isinstance(source, dict):
                where = Where(self.path, self.lines[*keys, "<<"])
                raise BadInput("`<<` merges settings. Give it an alias of a mapping.", where)
            merged |= source
        return merged | own

    def _alias(self, event: Any, keys: Keys) -> Any:
        if (anchored := self.anchors.get(event.anchor)) is None:
            raise self._fault("this alias has no anchor above it. Put quotes around text that starts with '*'.", event)
        self.values += anchored.values
        self.aliased += anchored.values
        self.characters += anchored.characters
        self.aliased_text += anchored.characters
        if self.aliased > MAX_ALIASED or self.aliased_text > MAX_ALIASED_TEXT:
            limits = f"{MAX_ALIASED:,} values or {MAX_ALIASED_TEXT:,} characters"
            raise self._fault(f"aliases add more than {limits}. Use fewer of them.", event)
        if len(keys) + depth(anchored.value) > MAX_DEPTH:
            raise self._fault(TOO_DEEP, event)
        return anchored.value

    def _is_followed_by(self, pattern: re.Pattern[str], event: Any) -> bool:
        return bool(pattern.match(self.source[event.end_mark.line], event.end_mark.column))

    def _fault(self, message: str, event: Any) -> BadInput:
        return BadInput(message, Where(self.path, event.start_mark.line + 1))


def _stray(words: str) -> str:
    """In `{text: Tea, or coffee?}`, YAML reads the text `Tea` and a key `or coffee?` with no value."""
    if ":" in words:
        fix = "Put a space after the colon."
    elif words.isdigit():
        fix = "Write numbers with a decimal point and without commas."
    else:
        fix = "Between braces, put quotes around text that holds a comma."
    return f"{quoted(words)} stands alone, where `name: value` is expected. {fix}"


def depth(value: object) -> int:
    """How many levels of lists and mappings a value has."""
    levels, level = 0, [value]
    while nested := [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)]:
        levels, level = levels + 1, [inner for values in nested for inner in values]
    return levels
