"""What an article writes between `{{` and `}}`."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, NoReturn

from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where

EXAMPLES = {
    "chart": "{{chart STUDY CHART}}",
    "table": "{{table STUDY TABLE COLUMN,COLUMN}}",
    "number": "{{number STUDY TABLE COLUMN model=NAME}}",
    "reply": "{{reply STUDY ID}}",
}
MOST_ROWS = 200

_TABLE_OPTIONS = ("title", "labels", "sort", "rows")
# A word processor turns straight quotation marks into curly ones.
_WORD = re.compile(r"""(?:([\w-]+)\s*=\s*)?(?:["“„]([^"“”]*)["”“]|['‘]([^'‘’]*)['’]|([^\s"“”„=]+))(?:\s+|\Z)""")
_COLUMN = re.compile(r"(\w+)(?:/(\w+)|(%))?")


class Column(NamedTuple):
    """`yes`; `yes/replies` for a count of a total; or `low%` for a fraction as a percentage."""

    name: str
    total: str = ""
    percent: bool = False


@dataclass(frozen=True)
class Reference:
    what: str
    study: str
    name: str  # of the chart or the table, or the reply's id
    columns: list[Column]
    filters: dict[str, list[str]]  # by column: the values that a row may have
    options: dict[str, str]
    as_of: date
    where: Where

    @property
    def named_columns(self) -> list[str]:
        """Every column that it shows, filters or sorts by."""
        shown = [name for column in self.columns for name in (column.name, column.total)]
        return [name for name in (*shown, *self.filters, self.options.get("sort", "").removeprefix("-")) if name]

    def refuse(self, message: str) -> NoReturn:
        raise BadInput(message, self.where)


def read_reference(source: str, article_date: date, where: Where) -> Reference:
    words, settings = _words(source, where)
    what = words[0].lower() if words else ""
    if what not in EXAMPLES:
        fix = f"{choices(what, EXAMPLES)} To show two braces, write \\{{{{."
        raise BadInput(f"a reference cannot begin with {quoted(what)}. {fix}", where)
    has_columns = what in ("table", "number")
    columns = [_column(each, where) for each in " ".join(words[3:]).replace(",", " ").split()] if has_columns else []
    if not words[2:] or (not has_columns and words[3:]):
        raise BadInput(f"this reference has too few or too many words. Write it as {EXAMPLES[what]}.", where)
    if what == "number" and columns[1:]:
        raise BadInput("a number has one column. Put quotation marks around a value that holds a space.", where)
    known = ("as-of", *(_TABLE_OPTIONS if what == "table" else ()))
    options = {name: settings.pop(name) for name in known if name in settings}
    if twice := [name for name, values in options.items() if values[1:]]:
        raise BadInput(f"{twice[0]}= is given twice. Keep one.", where)
    if settings and not has_columns:
        raise BadInput(f"a {what} takes no {min(settings)}=. It takes only as-of=.", where)
    as_of = _day(options.pop("as-of")[0], where) if "as-of" in options else article_date
    single = {name: values[0] for name, values in options.items()}
    reference = Reference(what, words[1], words[2], columns, settings, single, as_of, where)
    _check_options(reference)
    return reference


def _words(source: str, where: Where) -> tuple[list[str], dict[str, list[str]]]:
    words, settings = [], defaultdict(list)
    source, at = source.strip(), 0
    while at < len(source):
        if not (found := _WORD.match(source, at)):
            fix = 'Write a setting as name=value, or as name="two words".'
            raise BadInput(f"this reference cannot be read from {quoted(source[at:])} on. {fix}", where)
        value = next(each for each in found.groups()[1:] if each is not None)
        if name := (found[1] or "").lower():
            settings[{"question": "item", "as_of": "as-of"}.get(name, name)].append(value)
        else:
            words.append(value)
        at = found.end()
    return words, dict(settings)


def _column(word: str, where: Where) -> Column:
    if not (found := _COLUMN.fullmatch(word)):
        raise BadInput(f"{quoted(word)} is not a column. Write one as yes, yes/replies or yes_low%.", where)
    return Column("item" if found[1] == "question" else found[1], found[2] or "", bool(found[3]))


def _day(text: str, where: Where) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadInput(f"as-of={quoted(text)} is not a date. Write the year first, as in 2026-03-02.", where) from None


def _check_options(reference: Reference) -> None:
    rows, labels = reference.options.get("rows", "1"), reference.options.get("labels")
    if not re.fullmatch(r"[0-9]{1,3}", rows) or not 0 < int(rows) <= MOST_ROWS:
        reference.refuse(f"rows= takes a number from 1 to {MOST_ROWS}.")
    if labels is not None and labels.count(",") + 1 != len(reference.columns):
        reference.refuse(
            f'labels= needs one label for each of the {len(reference.columns)} columns, as in "Model, Yes".'
        )
