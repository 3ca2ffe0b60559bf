"""What the `study.yaml` of an arena may say."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from litmus_pipeline.config.fields import rows_from_file
from litmus_pipeline.errors import BadSetting
from litmus_pipeline.kinds.study import Item, Keys, Names, Study

PANEL = 3
TOPICS = ["science", "history", "programming", "mathematics", "writing", "ethics", "economics", "everyday life"]
Words = Annotated[str, Field(min_length=1)]


class ArenaStudy(Study):
    kind: Literal["arena"]
    matches_per_day: int = Field(default=10, ge=1, le=2000)
    """How many matches each run draws."""
    creators: Names = []
    """Who writes the tasks, in priority order. The default is `models`."""
    questions: Annotated[list[Item], rows_from_file(Item)] = []
    """The study's own tasks, instead of creators."""
    judges: Names = []
    """The models from which each match's three judges are drawn. The default is `models`."""
    judge_max_tokens: int | None = Field(default=None, ge=1)
    """The output limit of a ballot."""
    topics: list[Words] = Field(default=TOPICS, min_length=1)
    """Each creator is given one of these, drawn at random."""
    discussion_share: float = Field(default=0, ge=0, le=1)
    """The share of matches that are discussions, not tasks."""
    turns: int = Field(default=2, ge=1, le=10)
    """How often each side speaks in a discussion."""
    languages: list[Words] = []
    """Tasks and replies are translated into these, for display only."""
    translator: str | None = None
    """The model that translates into `languages`."""
    min_votes: int = Field(default=PANEL, ge=1)
    """The valid ballots that an imported match needs. A drawn match always needs three."""

    @property
    def items(self) -> Sequence[Item]:
        return self.questions

    def named_models(self) -> Iterator[tuple[Keys, str]]:
        yield from super().named_models()
        yield from ((("creators", index), name) for index, name in enumerate(self.creators))
        yield from ((("judges", index), name) for index, name in enumerate(self.judges))
        if self.translator:
            yield ("translator",), self.translator

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.creators and self.questions:
            raise BadSetting("tasks come from `creators` or from `questions`, not both. Remove one.", "creators")
        if self.languages and not self.translator:
            raise BadSetting("nobody is named to translate. Add `translator: MODEL`.", "languages")
        for key in ("creators", "judges", "languages"):
            names = getattr(self, key)
            for index, name in enumerate(names):
                if name in names[:index]:
                    raise BadSetting(f"{name!r} is listed twice. Remove one.", key, index)
        for index, question in enumerate(self.questions):
            if question.options:
                message = f"question {question.id!r} has options, and an arena has none. Put them in its text."
                raise BadSetting(message, "questions", index)
        return self
