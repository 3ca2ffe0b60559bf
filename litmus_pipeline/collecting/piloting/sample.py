"""Which of a study's asks a pilot makes. The choice depends on a seed and on ids, and never on wording."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.collecting.probe_asks import MadeUpHistory
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.readers.rows import id_from
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Slot

CONDITIONS = 8  # of one question, unless the study has fewer questions than the sample


@dataclass(frozen=True)
class Sample:
    run: Run  # never logged
    weights: Mapping[str, float]  # by sampled item: how many calls of the whole study each of its calls stands for
    left_out: frozenset[Slot] = frozenset()  # the repeats and conditions of those items that are not asked

    def holds(self, slot: Slot) -> bool:
        return slot.item in self.weights and slot not in self.left_out


def draw_sample(planner: Planner, size: int, seed: int) -> Sample:
    """`size` questions, each asked once of every model under each of its conditions."""
    study, kind = planner.study, planner.kind
    run = Run(id=f"{study.name}-pilot", study=study.name, day=planner.lab.today(), config="", seed=seed)
    questions = in_order(study, [item.id for item in study.items if not item.retired], seed)
    if drawn := kind.pilot_draw(study, run, questions[:size], size):
        return Sample(*drawn)
    run = replace(run, draw=kind.draw(study, run, MadeUpHistory(study)))
    slots = [ask.slot for ask in planner.askable(kind.plan(study, run, MadeUpHistory(study)))]
    conditions: dict[str, set[str]] = defaultdict(set)
    for slot in slots:
        conditions[slot.item].add(slot.condition)
    items = in_order(study, conditions, seed)[:size]
    most, keys = max(CONDITIONS, size // max(len(items), 1)), _keys(study)
    chosen = {item: _some(conditions[item], most, seed, keys.get(item, item)) for item in items}
    asked = {slot for slot in slots if not slot.repeat and slot.condition in chosen.get(slot.item, ())}
    # Repeats that end after a question's first days are no part of a usual day.
    whole = Counter(slot.item for slot in slots if not (slot.repeat and study.first_days[0]))
    sampled, scale = Counter(slot.item for slot in asked), whole.total() / max(sum(whole[item] for item in items), 1)
    weights = {item: scale * whole[item] / sampled[item] for item in items if sampled[item]}
    return Sample(run, weights, frozenset(slot for slot in slots if slot.item in chosen and slot not in asked))


def in_order(study: Study, items: Iterable[str], seed: int) -> list[str]:
    """Each has a rank of its own, so a larger sample holds a smaller one, and a new question moves no other."""
    keys = _keys(study)
    return sorted(items, key=lambda item: fingerprint([seed, keys.get(item, item)]))


def _keys(study: Study) -> dict[str, int]:
    """An id that was made from a question's text changes with it, so such a question is known by its place."""
    return {item.id: place for place, item in enumerate(study.items) if item.id.startswith(id_from(item.text))}


def _some(conditions: Iterable[str], most: int, seed: int, key: object) -> Sequence[str]:
    """The plain one first."""
    return sorted(conditions, key=lambda condition: condition and fingerprint([seed, key, condition]))[:most]
