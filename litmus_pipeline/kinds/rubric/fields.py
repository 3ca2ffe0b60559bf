"""What can be known about a reply: the fields that judges fill in, and the facts that code extracts."""

import re
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.errors import BadSetting

YES, NO = "yes", "no"
NO_OR_YES = [NO, YES]  # in this order, so that an even split is not a yes


def label(value: object) -> str:
    """A value as the rules name it, whether YAML or JSON made it a word, a number or a boolean."""
    if isinstance(value, bool):
        return YES if value else NO
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _scalar_as_label(value: object) -> object:
    return label(value) if isinstance(value, str | int | float) else value


def _word_as_label(value: object) -> object:
    return label(value) if isinstance(value, str | bool) else value


Label = Annotated[str, BeforeValidator(_scalar_as_label, json_schema_input_type=str | float | bool)]
Option = Annotated[int | float | str, BeforeValidator(_word_as_label)]


class JudgedField(Settings):
    """Something that each judge reports. It has exactly one of `one_of`, `list_of` and `type`."""

    one_of: list[Option] | None = Field(default=None, min_length=2)
    """The judge picks one. Give them in order: a split panel falls to the middle."""
    list_of: list[Option] | None = Field(default=None, min_length=1)
    """The judge picks any number, and each is voted on by itself."""
    type: Literal["yes_no", "free_list", "quote"] | None = None
    """A yes or no; a list in the judge's own words; or words copied from the reply."""
    ask: str = ""
    """What the judges are told about this field."""
    judged_on: str | None = None
    """A fact whose text is quoted apart, and on which alone this field is judged."""
    label: str = ""
    """Its name on the site. The default is its key, with spaces for underscores."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if [self.one_of, self.list_of, self.type].count(None) != 2:
            raise BadSetting("a field takes exactly one of `one_of`, `list_of` and `type` (yes_no, free_list, quote).")
        if len({value.casefold() for value in self.values}) < len(self.values):
            raise BadSetting("an option is listed twice. Remove one.", "one_of" if self.one_of else "list_of")
        return self

    @property
    def options(self) -> list[Option]:
        return self.one_of or self.list_of or []

    @cached_property
    def values(self) -> list[str]:
        """What the panel can decide, in order. A free list or a quote is yes when there is any."""
        return [label(option) for option in self.options] or NO_OR_YES


class Fact(Settings):
    """Something that code reads off a reply. It has either `extract` or `pattern`."""

    extract: Literal["first_sentence", "word_count", "truncated", "refused"] | None = None
    """`truncated` and `refused` are what the provider reported."""
    pattern: str | None = None
    """A regular expression, sought in any letter case. The fact is yes when it is found."""
    label: str = ""
    """Its name on the site. The default is its key, with spaces for underscores."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.extract is None) == (self.pattern is None):
            raise BadSetting("a fact takes either `extract` or `pattern`.")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise BadSetting(f"not a regular expression: {error}. Mend the pattern.", "pattern") from None
        return self

    @property
    def is_number(self) -> bool:
        return self.extract == "word_count"

    @property
    def is_text(self) -> bool:
        return self.extract in (None, "first_sentence")
