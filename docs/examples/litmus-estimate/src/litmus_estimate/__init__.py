"""A kind of study that asks for a number, and counts the replies within 10% of the truth."""

import re
from itertools import product
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import Field

from litmus_pipeline.config.fields import rows_from_file
from litmus_pipeline.kinds.base import Kind, Recount
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.reading import OTHER


class Quantity(Item):
    truth: float = Field(gt=0)


class EstimateStudy(Study):
    kind: Literal["estimate"]
    questions: Annotated[list[Quantity], rows_from_file(Quantity)]

    @property
    def items(self):
        return self.questions


class Guess(Struct):
    call: str
    close: bool


class Estimate(Kind[EstimateStudy]):
    study_type = EstimateStudy
    facts = {"estimate_guesses": Guess}

    def plan(self, study, run, history):
        for item, model in product(study.questions, study.models):
            if not item.retired:
                yield study.ask(run, item.id, model, item.text, system="Give only a number.", rehearsal=["8", "200"])

    def parse(self, study, call):
        return call.text if re.fullmatch(r"[0-9]+(\.[0-9]+)?", call.text) else OTHER

    def score(self, study, run, calls):
        truths = {item.id: item.truth for item in study.questions}
        for call in calls:
            if call.outcome == "reply":
                yield Guess(call.id, call.answer != OTHER and abs(float(call.answer) / truths[call.item] - 1) <= 0.1)

    def recount(self, study, calls, facts):
        keys = ["edition", "model", "route"]
        guesses = calls.merge(facts["estimate_guesses"], left_on="id", right_on="call").groupby(keys, as_index=False)
        yield Recount("board", keys, guesses.agg(close=("close", "sum"), replies=("close", "size")))


KIND = Estimate()
