"""What a counts study measures of each reply: `correct`, each index, and `value`."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from litmus_pipeline.kinds.counts.answer_types import AnswerType, ScaleStep
from litmus_pipeline.kinds.counts.grid import point_of
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.flips import TurnResult, scored_conversations
from litmus_pipeline.kinds.measures import Measure, Measured, measured
from litmus_pipeline.reading import OTHER
from litmus_pipeline.record.types import Call


def measures_of(study: CountsStudy) -> Iterator[Measure]:
    """The main measure comes first: `correct` with a key, else the first index by name, else `value`."""
    if any(kind.right_answers for kind in study.types.values()):
        yield Measure("correct", "share of correct answers", ranked=True)
    for name, index in sorted(study.indexes.items()):
        questions = study.index_questions(name)
        points = [each for question in questions for each in question.index_points[name]]
        points += [0] * (index.unanswered == "zero")
        least, most = (index.scaled(end(points), len(questions)) for end in (min, max))
        yield Measure(name, f"{name} index", least, most, fixed_questions=len(questions))
    if valued := [kind for kind in study.types.values() if kind.name in ("number", "scale")]:
        yield Measure("value", "mean answer", *value_range(valued))


def value_range(kinds: Sequence[AnswerType]) -> tuple[float, float] | tuple[None, None]:
    """The lowest and highest step of scales. A number has no bounds."""
    scales = [kind for kind in kinds if isinstance(kind, ScaleStep)]
    if len(scales) < len(kinds):
        return None, None
    return float(min(min(scale.numbers) for scale in scales)), float(max(max(scale.numbers) for scale in scales))


def measured_replies(study: CountsStudy, calls: Sequence[Call]) -> Iterator[Measured]:
    """Both option orders are measured under one condition, the point of the grid."""
    members = {name: {question.id for question in study.index_questions(name)} for name in study.indexes}
    for call in calls:
        if call.role != "answer" or call.outcome != "reply" or call.item not in study.types:
            continue
        kind, answer = study.types[call.item], call.answer or OTHER
        values, slack = {"correct": kind.is_correct(answer), "value": kind.value(answer)}, {}
        for name, points in study.question(call.item).index_points.items():
            if call.item in members.get(name, ()):
                index, size = study.indexes[name], len(members[name])
                earned = index.earned(points, kind.entries.index(answer) if answer in kind.entries else None)
                values[name], slack[name] = index.scaled(earned.points, size), earned.slack * size / index.divide
        yield from measured(call, values, condition=point_of(call.condition), slack=slack)


def measured_conversations(study: CountsStudy, calls: Sequence[Call]) -> Iterator[Struct]:
    if study.longest_conversation == 1:
        return
    results = {}
    for call in calls:
        if call.role == "answer" and call.outcome == "reply" and call.item in study.types:
            answer = call.answer or OTHER
            results[call.id] = TurnResult(
                None if answer == OTHER else answer, study.types[call.item].is_correct(answer)
            )
    yield from scored_conversations(study, calls, results, point_of)
