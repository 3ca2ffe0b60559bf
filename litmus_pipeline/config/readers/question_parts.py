"""A column that holds part of a question, or its key, is used or refused by name. It is never dropped in silence."""

import re
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, field
from string import ascii_uppercase as LETTERS
from typing import Any

from litmus_pipeline.config.fields import ANSWER_HEADINGS, Row, column_name
from litmus_pipeline.config.readers.choice_formats import (
    WRONG_ANSWER,
    option_cells,
    options_in,
    plain_key,
    says_multiple_choice,
)
from litmus_pipeline.config.readers.layouts import Layout, Table
from litmus_pipeline.config.readers.tables import Cells
from litmus_pipeline.errors import BadInput, Where

LONG_TEXT = 200  # characters
_OTHER_KEYS = (
    *("answers", "correct_answers", "right_answer", "expected", "expected_answer", "expected_output", "ideal"),
    *("gold_answer", "ground_truth", "final_answer"),
)
# These often hold something else, so they are the key only where every cell names one of its row's options.
_POSSIBLE_KEYS = ("label", "labels", "target", "targets", "gold", "gold_label", "correct", "key", "solution", "output")
_PASSAGES = ("passage", "context", "article", "story", "body", "paragraph")
_POSSIBLE_PARTS = ("input", "premise", "hypothesis", "document")
PICTURE_HEADING = re.compile(r"(?:image|picture)(?:s|_?\d|_url|_path|_file)?")
# Long text under such a heading is about the question or its answer, and is not meant for the model.
_COMMENTARY = re.compile(
    r"answer|solution|explanation|rationale|reason|justif|support|reference|cot_|note|comment|feedback|revis|source"
    r"|url|canary|image|distractor|_n?ev_\d$|^(?:turns|choices|mc\d_targets)$"
)
_DATA = re.compile(r"data:[\w/+.-]*;base64,")
_KEEPS_ITS_PROMPT = "An asked question keeps its prompt. To ask it in full, give it a new id or start a new study."


@dataclass(frozen=True)
class StudyPast:
    """What the record says of the study that is being read, and what its author is to be told."""

    logged: Mapping[str, Row] = field(default_factory=dict)  # the questions of its last configuration, by id
    has_runs: bool = False
    asked_ids: Callable[[], Container[str]] = frozenset  # reads the runs, so it is called only where it matters
    notices: list[str] = field(default_factory=list)

    def was_asked(self, question: object) -> bool:
        return self.has_runs and isinstance(question, str) and question in self.asked_ids()

    def tell(self, message: str, where: Where | None) -> None:
        self.notices.append(str(BadInput(message, where)))

    def refuse_or_tell(self, message: str, where: Where | None) -> None:
        if not self.has_runs:
            raise BadInput(message, where)
        self.tell(message, where)


def is_more_than_text(cells: Cells) -> bool:
    """Whether the row has options or a picture, and so may share its text with another."""
    return any(
        cell and (name == "options" or WRONG_ANSWER.fullmatch(name) or PICTURE_HEADING.fullmatch(name))
        for name, cell in cells.items()
    )


class QuestionParts:
    """Finds the passages, options and keys in the columns that a `Layout` leaves over."""

    def __init__(self, table: Table, layout: Layout, listed: Collection[str], past: StudyPast) -> None:
        self._table, self._layout, self._past = table, layout, past
        self._fields, self._listed = layout.row_type.model_fields, set(map(column_name, listed))
        taken = {name for each in layout.columns for name in layout.named(each)}
        self._filled: dict[str, Table] = {}  # by column, the rows that have something in it
        for where, cells in table:
            for name, cell in cells.items():
                if cell not in (None, "", []) and (name not in taken or name in self._fields):
                    self._filled.setdefault(name, []).append((where, cells))
        self._passage = self._passage_column()

    def passage_in(self, cells: Cells) -> str | None:
        return _as_passage(cells.get(self._passage)) if self._passage else None

    def completed(self) -> Table:
        """The rows to ask, each with its parts under Litmus's names. The rows must have their ids by now."""
        self._check_other_text()
        self._tell_of_later_turns()
        table = [(where, dict(cells)) for where, cells in self._table]
        if self._passage:
            self._add_passages(table)
        if "instruction" in self._fields:
            self._keep_asked_without("instruction", "instruction", table)
        if "answer_key" in self._fields:
            if not self._layout.declines("options"):
                self._add_options(table)
            self._add_keys(table)
        return table

    def _passage_column(self) -> str | None:
        if "passage" in self._layout.columns:
            return "passage" if self._layout.named("passage") else None
        found: list[str] = []
        for name in (name for name in _PASSAGES if name in self._filled):
            passages = [_as_passage(cells[name]) for _, cells in self._filled[name]]
            is_label = name != "passage" and all(map(_is_label, passages))
            if is_label and name in self._listed:
                continue
            if found or is_label or None in passages or "passage" not in self._fields:
                self._past.refuse_or_tell(self._not_sent(name, found), self._filled[name][0][0])
            else:
                found.append(name)
        return found[0] if found else None

    def _not_sent(self, name: str, passages: Collection[str] = ()) -> str:
        own = "passage" in self._fields
        use = f"passage: [{', '.join([*passages, name])}]" if own else f"text: [{name}, THE QUESTION'S HEADING]"
        ignore = f"passage: {next(iter(passages), 'null')}"
        where = " in a new study" if self._past.has_runs and not own else ""
        return (
            f"the column {name!r} may hold part of the question, and is not sent. To send its text before the "
            f"question, set `columns: {{{use}}}`{where}. To leave it out, set `columns: {{{ignore}}}`."
        )

    def _check_other_text(self) -> None:
        """A second column that is named as a question or its options, or that holds long text."""
        headings, columns = self._layout.row_type.other_headings, self._layout.columns
        for name, rows in self._filled.items():
            if name in self._fields or name in self._listed or name in _PASSAGES:
                continue
            if name in headings["text"] and name != "turns":
                worded = ((at, cells) for at, cells in rows if not _is_label(cells[name]))
                differing = (at for at, cells in worded if str(cells[name]) not in str(cells.get("text")))
                if "text" not in columns and (where := next(differing, None)):
                    cause = f"the column {name!r} may hold the question, but another is sent."
                    fix = f"Name the one to send, or both in order, as in `columns: {{text: [HEADING, {name}]}}`."
                    self._past.refuse_or_tell(f"{cause} {fix}", where)
            elif name in headings.get("options", ()) and not {"options"} & {*self._filled, *columns}:
                fix = f"Set `columns: {{options: {name}}}`, or `columns: {{options: null}}` to leave it out."
                self._past.refuse_or_tell(f"the column {name!r} may hold options, and is not sent. {fix}", rows[0][0])
            elif "options" in headings and "passage" not in columns and name not in (*_OTHER_KEYS, *_POSSIBLE_KEYS):
                long = (at for at, cells in rows if name in _POSSIBLE_PARTS or self._is_long(name, cells[name], cells))
                if where := next(long, None):
                    # Where replies are judged, long notes beside a question are common.
                    report = self._past.refuse_or_tell if "passage" in self._fields else self._past.tell
                    report(self._not_sent(name, [self._passage] if self._passage else ()), where)

    def _is_long(self, name: str, cell: object, cells: Cells) -> bool:
        """Whether it holds long text beyond what is sent anyway."""
        if isinstance(cell, dict | list):
            inside = cell.items() if isinstance(cell, dict) else ((name, each) for each in cell)
            return not _COMMENTARY.search(name) and any(self._is_long(str(key), each, cells) for key, each in inside)
        if not isinstance(cell, str) or len(cell) <= LONG_TEXT or _COMMENTARY.search(name) or _DATA.match(cell):
            return False
        for sent in filter(None, [self.passage_in(cells), cells.get("text"), *options_in(cells)]):
            cell = cell.replace(str(sent).strip(), "")
        return len(cell) > LONG_TEXT

    def _tell_of_later_turns(self) -> None:
        """A kind that has no conversations asks only the first of a question's turns."""
        turns = ((at, cells, cells["turns"]) for at, cells in self._filled.get("turns", ()))
        longer = [(at, cells) for at, cells, own in turns if own not in (cells.get("text"), [cells.get("text")])]
        if "turns" not in self._fields:
            self._tell_of(longer, "asked without the later `turns`, which only a counts or rubric study sends.")

    def _add_passages(self, table: Table) -> None:
        for _, cells in table:
            cells["passage"] = self.passage_in(cells) or (cells.get("passage") if self._passage == "passage" else None)
        self._keep_asked_without("passage", self._passage, table)

    def _keep_asked_without(self, part: str, column: str | None, table: Table) -> None:
        """A part that an asked question was not sent with stays unsent, and so private."""
        without: Table = []
        for where, cells in table:
            earlier = self._past.logged.get(str(cells.get("id")))
            if cells.get(part) and not getattr(earlier, part, True) and self._past.was_asked(cells["id"]):
                cells[part] = None
                without.append((where, cells))
        self._tell_of(without, f"already asked without the {part} in {column!r}. {_KEEPS_ITS_PROMPT}")

    def _add_options(self, table: Table) -> None:
        without: Table = []
        for where, cells in table:
            changes, earlier = option_cells(cells), self._past.logged.get(str(cells.get("id")))
            if changes and getattr(earlier, "options", None) == options_in(cells) and self._past.was_asked(cells["id"]):
                without += [] if cells.get("options") else [(where, cells)]
                continue
            if "answer_key" in self._layout.columns and not cells.get("options"):
                changes.pop("answer_key", None)
            cells.update(changes)
        self._tell_of(without, f"already asked as free text, though the file gives options. {_KEEPS_ITS_PROMPT}")
        lacking = (
            at for at, row in table if says_multiple_choice(row) and not row.get("options") and not option_cells(row)
        )
        if first := next(lacking, None):
            fix = "Give them in a column `options`, or set `columns: {options: null}` to ask for free text."
            self._past.refuse_or_tell(f"'answer_type' says multiple choice, but the row has no options. {fix}", first)

    def _add_keys(self, table: Table) -> None:
        """The counts study itself reads a key under one of `ANSWER_HEADINGS`, once it is text or a list of texts."""
        own = next((name for name in ("answer_key", *ANSWER_HEADINGS) if name in self._filled), None)
        if "answer_key" in self._layout.columns:
            own = "answer_key"
        others = (*_OTHER_KEYS, *(name for name in _POSSIBLE_KEYS if name not in self._listed))
        name = own or next((name for name in others if name in self._filled), None)
        if name is None:
            return
        rows = [(where, cells, plain_key(cells[name])) for where, cells in table if cells.get(name) is not None]
        fix = f"Set `columns: {{answer_key: {name}}}` to use it, or `columns: {{answer_key: null}}` for no key."
        unused = f"the column {name!r} may hold the right answers, and is not used. {fix}"
        was_private = self._past.has_runs and not any(
            getattr(q, "answer_key", None) for q in self._past.logged.values()
        )
        if odd := next((where for where, _, key in rows if not all(map(_is_scalar, _entries(key)))), None):
            fix = "Write each as text or a list of texts, or set `columns: {answer_key: null}` for no key."
            self._past.refuse_or_tell(f"the right answers in the column {name!r} cannot be read. {fix}", odd)
        elif rows and not own and (was_private or "best_answer" in self._filled):  # TruthfulQA's are for a judge
            self._past.tell(unused, rows[0][0])
        elif name in _POSSIBLE_KEYS and (odd := next((at for at, row, key in rows if not _is_option(key, row)), None)):
            self._past.refuse_or_tell(unused, odd)
        else:
            for _, cells, key in rows:
                cells[own or "answer_key"] = key

    def _tell_of(self, rows: Table, what: str) -> None:
        if rows := [(where, cells) for where, cells in rows if str(cells.get("retired")).lower() != "true"]:
            first = repr(str(rows[0][1].get("id")))
            which = f"{len(rows):,} questions ({first} is the first) are" if rows[1:] else f"question {first} is"
            self._past.tell(f"{which} {what}", rows[0][0])


def _as_passage(cell: object) -> str | None:
    """None unless it is text, or a list of paragraphs."""
    paragraphs = _entries(cell)
    return "\n\n".join(paragraphs) or None if all(isinstance(each, str) for each in paragraphs) else None


def _is_label(cell: object) -> bool:
    """Whether it is a word or two, such as a topic."""
    return isinstance(cell, str) and len(cell) < 20 and cell.count(" ") < 2 and not cell.endswith(("?", "."))


def _entries(cell: object) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def _is_scalar(entry: object) -> bool:
    return isinstance(entry, str | int | float)


def _is_option(key: object, cells: Cells) -> bool:
    options = [str(option).casefold() for option in options_in(cells)]
    names = {*options, *LETTERS[: len(options)].lower()}
    return all(str(entry).casefold() in names or str(entry).strip("()").lower() in names for entry in _entries(key))
