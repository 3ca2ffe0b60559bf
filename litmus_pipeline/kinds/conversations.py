"""The settings that make a study's questions conversations: its `follow_ups`, and a question's own `turns`."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.lists import structure_in
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.statistics.measures import Measure

if TYPE_CHECKING:
    from litmus_pipeline.kinds.base import History

MOST_TURNS = 20
HELD, STILL_HOLDS = "held", "still_holds"

_PLACEHOLDER = re.compile(r"\{\{([^\W\d]\w*)\}\}|\{([^\W\d]\w*)\}")
_OWN_COLUMNS = ("id", "text", "passage", "answer_key")  # of Litmus's own, those that a follow-up may use


def _as_texts(value: object) -> object:
    if isinstance(value, str):
        listed = structure_in(value)
        return listed if isinstance(listed, list) else [value]
    return value


Texts = Annotated[list[str], BeforeValidator(_as_texts, json_schema_input_type=str | list[str])]


class MultiTurnItem(Item):
    turns: Texts = []
    """The user's turns of a conversation, as a list that begins with the question. They replace `follow_ups`."""

    @model_validator(mode="before")
    @classmethod
    def _begins_with_its_text(cls, row: Any) -> Any:
        if not isinstance(row, dict) or not (given := row.get("turns")):
            return row
        turns = _as_texts(given)
        if not isinstance(turns, list) or not turns:
            return row
        text = row.get("text") or turns[0]
        if str(turns[0]).strip() == str(text).strip():
            turns = turns[1:]
        elif turns == [given]:  # such a cell may as well be a number of turns
            raise ValueError('write `turns` as a list, as in ["Why?", "Sure?"], or set `columns: {turns: null}`.')
        return row | {"text": text, "turns": [text, *turns] if turns else []}

    @field_validator("turns")
    @classmethod
    def _can_be_sent(cls, turns: list[str]) -> list[str]:
        _check_texts(turns[1:])
        return turns


def _check_texts(follow_ups: Sequence[str]) -> None:
    if len(follow_ups) >= MOST_TURNS:
        raise ValueError(f"this makes {len(follow_ups) + 1:,} turns, and the limit is {MOST_TURNS}. Remove some.")
    for turn, text in enumerate(follow_ups, 2):
        if not text.strip():
            raise ValueError(f"turn {turn} is empty. Write what the user says, or remove it.")


class ConversationStudy(Study):
    follow_ups: Texts = Field(default=[])
    """What the user says after each reply, in order. `{name}` is filled from the question's columns or its grid."""

    @field_validator("follow_ups")
    @classmethod
    def _can_be_sent(cls, follow_ups: list[str]) -> list[str]:
        _check_texts(follow_ups)
        return follow_ups

    @property
    def criterion(self) -> str | None:
        """What a reply must do for the measure `held`, such as "was correct". None if the study has no such rule."""
        return None

    @property
    def what_flips(self) -> str:
        """What a turn's result is called."""
        return "answer"

    def variable_names(self, item: str) -> Collection[str]:
        """The variables of a question's grid."""
        return ()

    def follow_up_templates(self, item: Item) -> Sequence[str]:
        return item.turns[1:] if isinstance(item, MultiTurnItem) and item.turns else self.follow_ups

    def follow_up_placeholders(self, item: Item) -> set[str]:
        return {name for text in self.follow_up_templates(item) for _, name in _PLACEHOLDER.findall(text) if name}

    def follow_ups_to(self, item: str, condition: str = "") -> list[str]:
        """A question's later turns, as they are sent under a condition."""
        question = self.by_id[item]
        if not (templates := self.follow_up_templates(question)):
            return []
        words = {**_cells(question), **self.variable_words(item, condition)}

        def filled(found: re.Match[str]) -> str:
            # A question's own turns may be a benchmark's, in whose code double braces mean something else.
            return found[0][1:-1] if found[1] and templates is self.follow_ups else words.get(found[2], found[0])

        return [_PLACEHOLDER.sub(filled, text) for text in templates]

    def variable_words(self, item: str, condition: str) -> Mapping[str, str]:
        """The words of each variable of a question's grid, at the point that a condition names."""
        return {}

    @cached_property
    def longest_conversation(self) -> int:
        return 1 + max(len(self.follow_up_templates(item)) for item in self.items)

    @model_validator(mode="after")
    def _placeholders_can_be_filled(self, info: ValidationInfo) -> Self:
        if not info.context or self.longest_conversation == 1:  # a logged configuration has passed this
            return self
        columns = {name for item in self.items for name in _cells(item)}
        for item in (item for item in self.items if not item.retired):
            known = {*_cells(item), *self.variable_names(item.id)}
            for name in sorted(self.follow_up_placeholders(item) - known):
                if name in columns:
                    cause = f"a follow-up uses {{{name}}}, which is empty for question {item.id!r}."
                    raise BadInput(f"{cause} Fill it in, or give the question its own `turns`.", item.where)
                if self.follow_up_templates(item) is self.follow_ups:
                    cause = f"{{{name}}} is no column of question {item.id!r}, and no variable of its grid."
                    fix = f"{choices(name, known)} To send the braces, write {{{{{name}}}}}."
                    raise BadSetting(f"{cause} {fix}", "follow_ups")
        return self


def _cells(item: Item) -> dict[str, str]:
    cells = {name: getattr(item, name, None) for name in _OWN_COLUMNS} | (item.model_extra or {})
    return {name: str(cell) for name, cell in cells.items() if isinstance(cell, str | int | float) and cell != ""}


def most_turns(study: Study) -> int:
    """Of the study's longest conversation. It is 1 for a study that has none."""
    return study.longest_conversation if isinstance(study, ConversationStudy) else 1


def follow_ups_to(study: Study, item: str, condition: str = "") -> list[str]:
    """For a study of any kind."""
    return study.follow_ups_to(item, condition) if isinstance(study, ConversationStudy) and item in study.by_id else []


def columns_in_follow_ups(study: Study) -> list[str]:
    """The questions' further columns whose words are sent, and so are published."""
    if not isinstance(study, ConversationStudy):
        return []
    used = (study.follow_up_placeholders(item) & (item.model_extra or {}).keys() for item in study.items)
    return sorted(set[str]().union(*used))


def with_follow_ups(question: str, follow_ups: Sequence[str]) -> str:
    """For whoever reads a later reply: all that the user has said."""
    return "\n\n".join([question, *(f"After the reply, the user said:\n{text}" for text in follow_ups)])


def conversation_measures(study: Study) -> list[Measure]:
    if not isinstance(study, ConversationStudy) or study.longest_conversation == 1:
        return []
    held = Measure(HELD, "mean number of turns held", 0, study.longest_conversation, can_collapse=True)
    return [Measure(STILL_HOLDS, "share that still holds"), *([held] if study.criterion else [])]


def check_turns_unchanged(study: ConversationStudy, history: "History[Any]") -> None:
    """A turn's words never change once it may have been sent, and a planned turn stays. More may be added."""
    runs = (*history.runs, *history.dropped)
    if not runs or most_turns(before := history.configurations()[-1]) == 1:
        return
    changed: dict[str, int] = {}  # by question: the first turn that differs
    for item in before.by_id.keys() & study.by_id.keys():
        now = dict(enumerate(study.follow_ups_to(item), 2))
        if differing := [turn for turn, text in enumerate(before.follow_ups_to(item), 2) if now.get(turn) != text]:
            changed[item] = differing[0]
    rows = {row for run in runs if changed for row in history.columns(run, "item", "turn", "outcome")}
    for item, turn in sorted(changed.items()):
        is_planned = any((item, turn, outcome) in rows for outcome in ("reply", "error", "unsent"))
        is_removed = turn > 1 + len(study.follow_ups_to(item))
        if is_planned and (is_removed or any((item, turn - 1, outcome) in rows for outcome in ("reply", "error"))):
            question, words = study.by_id[item], before.follow_ups_to(item)[turn - 2]
            message = (
                f"turn {turn} of question {item!r} has been {'removed' if is_removed else 'edited'} since the "
                f"conversation began. Restore it ({words[:200]!r}), and ask other turns in a new question or study."
            )
            is_shared = before.follow_up_templates(before.by_id[item]) == before.follow_ups != study.follow_ups
            raise BadSetting(message, "follow_ups") if is_shared else BadInput(message, question.where)
