"""YAML as data with a line for every key. PyYAML builds it, and each node is checked as it is composed."""

import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml.composer import Composer

from litmus_pipeline.config.readers.scalars import Unquoted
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


def read_tree(path: Path) -> Tree:
    return parse_tree(path, read_text(path))


def parse_tree(path: Path, text: str) -> Tree:
    """`text` is the file's, or its first lines."""
    try:
        return _Loader(path, text).tree()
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


class _Loader(Composer, yaml.CBaseLoader):
    """The base loader gives every scalar as text. The composer is the Python one, as the C one has no hook."""

    def __init__(self, path: Path, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)
        self.path = path
        self.source = _LINE_BREAK.split(text)
        self.lines: dict[Keys, int] = {}
        self.keys: Keys = ()  # of the node that is being composed
        self.aliased = self.aliased_text = 0

    def tree(self) -> Tree:
        tree = Tree(None, {})
        while self.check_node():
            self.lines = {}
            if (value := self.get_data()) is not None:
                if tree.value is not None:
                    where = Where(self.path, self.lines[()])
                    raise BadInput("a second YAML document starts here. Remove the `---` above it.", where)
                tree = Tree(value, self.lines)
        return tree

    def compose_node(self, parent: Any, index: Any) -> Any:
        """`index` is a position in a list, or a key's node. It is None for a key itself and for a whole document."""
        event: Any = self.peek_event()
        if parent and index is None:
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fault("a key must be plain text. Put quotes around text that starts with '{'.", event)
            return self.compose_scalar_node(None)  # type: ignore[arg-type]
        outer, key = self.keys, None if isinstance(index, int) else index
        if parent:
            self.keys = (*outer, key.value if key else index)
        if key and self.keys in self.lines:
            message = f"{quoted(key.value)} is already given on line {self.lines[self.keys]}. Keep one of the two."
            raise self._fault(message, key)
        self.lines[self.keys] = (key or event).start_mark.line + 1
        self._check(event)
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.ScalarEvent) and not (event.style or event.tag):
            if event.value and self._is_followed_by(_NUMBER_SIGN, event):
                raise self._fault("YAML takes all from ' #' on for a comment. Put quotes around the text.", event)
            node.value = None if event.value in ("", "~", "null") else Unquoted(event.value)
        if key and node.value is None and not self._is_followed_by(_COLON, key):
            raise self._fault(_lone_key_message(key.value), key)
        self.keys = outer
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        own = super().construct_mapping(node, deep)
        given = own.pop("<<", [])
        sources = given if isinstance(given, list) else [given]
        if not all(isinstance(source, dict) for source in sources):
            key = next(key for key, _ in node.value if key.value == "<<")
            raise self._fault("`<<` merges settings. Give it an alias of a mapping.", key)
        return dict(ChainMap(own, *sources))

    def _check(self, event: Any) -> None:
        """Refuse a tag, a broken alias, and whatever goes over a limit."""
        levels = []
        if isinstance(event, yaml.AliasEvent):
            if not ((node := self.anchors.get(event.anchor)) and node.end_mark):
                message = "this alias has no anchor above it. Put quotes around text that starts with '*'."
                raise self._fault(message, event)
            levels = list(_levels(self.construct_object(node)))
        elif event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._fault("YAML tags are not read. Put quotes around text that starts with '!'.", event)
        else:
            self.anchors.pop(event.anchor, None)  # YAML lets a name be used again, and the composer does not
        for value in chain(*levels):
            self.aliased += 1
            self.aliased_text += sum(map(len, value)) if isinstance(value, dict | str) else 0
        if self.aliased > MAX_ALIASED or self.aliased_text > MAX_ALIASED_TEXT:
            limits = f"{MAX_ALIASED:,} values or {MAX_ALIASED_TEXT:,} characters"
            raise self._fault(f"aliases add more than {limits}. Use fewer of them.", event)
        if len(self.keys) + len(levels[1:]) > MAX_DEPTH:
            raise self._fault(TOO_DEEP, event)

    def _is_followed_by(self, pattern: re.Pattern[str], event: Any) -> bool:
        return bool(pattern.match(self.source[event.end_mark.line], event.end_mark.column))

    def _fault(self, message: str, event: Any) -> BadInput:
        return BadInput(message, Where(self.path, event.start_mark.line + 1))


def _lone_key_message(words: str) -> str:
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
    return sum(1 for _ in _levels(value)) - 1


def _levels(value: object) -> Iterator[list[Any]]:
    """The value, then the values in it, then the values in those."""
    yield (level := [value])
    while nested := [v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)]:
        yield (level := list(chain(*nested)))
