"""A kind of study that asks for a sentence without one letter, and measures how often a model manages it."""

from typing import Annotated, Literal

from pydantic import Field

from litmus_pipeline.config.fields import rows_from_file
from litmus_pipeline.kinds.base import Kind
from litmus_pipeline.kinds.measures import Measure
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.reading import OTHER


class Topic(Item):
    letter: str = Field(pattern="^[a-z]$")

    def wording(self):
        return self.text, self.letter


class LipogramStudy(Study):
    kind: Literal["lipogram"]
    questions: Annotated[list[Topic], rows_from_file(Topic)]

    @property
    def items(self):
        return self.questions


class Lipogram(Kind[LipogramStudy]):
    study_type = LipogramStudy

    def plan(self, study, run, history):
        for topic in (topic for topic in study.questions if not topic.retired):
            prompt = f"Write one sentence about {topic.text} without the letter {topic.letter}. Write nothing else."
            for model in study.models:
                yield study.ask(run, topic.id, model, prompt, rehearsal=["It is calm and dark.", "We see it there."])

    def parse(self, study, call):
        if call.refused or call.truncated or len(call.text.split()) < 3:
            return OTHER
        return "SLIPPED" if study.by_id[call.item].letter in call.text.casefold() else "CLEAN"

    def measures(self, study):
        return [Measure("clean", "share of sentences without the letter", ranked=True)]

    def measure(self, study, reply):
        return {"clean": reply.answer == "CLEAN"}


KIND = Lipogram()
