"""Measures: the named numbers that a kind makes of a reply. Every estimate, comparison and rank is made from them."""

from collections.abc import Iterator, Mapping
from datetime import date

from msgspec import Struct

from litmus_pipeline import kinds  # its registry imports this module
from litmus_pipeline.kinds.conversations import conversation_measures
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.types import Call
from litmus_pipeline.statistics.measures import Measure as Measure

REFUSED = Measure("refused", "share of refusals")
FLAGGED = REFUSED._replace(label="share that the provider flagged as refusals")
"""The same measure in a study that reads no answer from a reply, and so no refusal from its words."""
USUAL_ANSWER = Measure("usual_answer", "share of usual answers")
"""What a shift of plain questions is told in: those whose commonest answer is the one that it used to be."""


def declared(study: Study) -> list[Measure]:
    """The measures of the study's kind, the main one first, then those of conversations, and `refused`."""
    refused = REFUSED if study.reads_refusals else FLAGGED
    return [*kinds.kind_named(study.kind).measures(study), *conversation_measures(study), refused]


class Measured(Struct, kw_only=True, gc=False):
    """A row of the table `measures`: one reply's value of one measure."""

    run: str = ""  # empty where `Kind.summarise` gave the row
    day: date
    call: str
    model: str
    route: str
    # The version, in a kind that follows a name across versions. In any other, each version has a name of its own.
    model_id: str = ""
    served_model: str = ""
    settings: str = ""
    host: str | None = None
    condition: str = ""
    turn: int = 1
    item: str
    repeat: int = 0
    measure: str
    value: float
    slack: float = 0  # how far the value may be off either way, as where it stands in for an unreadable answer
    simulated: bool = False
    replaced: bool = False  # its question is, so it counts in no figure


def measured(
    call: Call,
    values: Mapping[str, float | None],
    *,
    condition: str | None = None,
    slack: Mapping[str, float] | None = None,
    by_version: bool = False,
    simulated: bool = False,
) -> Iterator[Measured]:
    """A row for each of `values` that is not None, and for a reply, whether it is a refusal.

    `simulated` says that the values rest on made-up calls, such as votes, even if this one is real.
    """
    refused = call.refused or call.other_reason == "refused" if call.outcome == "reply" else None
    for name, value in {**values, REFUSED.name: refused}.items():
        if value is not None:
            yield Measured(
                run=call.run,
                day=call.day,
                call=call.id,
                model=call.model,
                route=call.route,
                model_id=call.model_id if by_version else "",
                served_model=call.served_model or "" if by_version else "",
                settings=call.settings if by_version else "",
                host=call.host,
                condition=call.condition if condition is None else condition,
                turn=call.turn,
                item=call.item,
                repeat=call.repeat,
                measure=name,
                value=float(value),
                slack=slack.get(name, 0) if slack else 0,
                simulated=simulated or call.api == "simulated",
                replaced=call.replaced,
            )


class RepeatWorth(Struct):
    """How much of an independent reply each of a model's repeats is worth, where its answers come in spells."""

    model: str
    route: str
    worth: float


class DailyEstimate(Struct):
    """A row of the table `trend`, from a kind that recurs daily."""

    day: date
    measure: str
    model: str
    route: str
    split_by: str
    split_value: str
    value: float
    low: float | None
    high: float | None
    questions: int
    replies: int
    total: float


MEASURES = "measures"
SHARED_FACTS: dict[str, type[Struct]] = {
    MEASURES: Measured,
    "repeat_worths": RepeatWorth,
    "daily_estimates": DailyEstimate,
}
"""The tables to which any kind may give rows, without listing them in its `facts`."""


def fact_names(study: Study) -> dict[type[Struct], str]:
    """The table to which each type of row that the study's kind may give belongs."""
    return {row_type: name for name, row_type in {**SHARED_FACTS, **kinds.kind_named(study.kind).facts}.items()}
