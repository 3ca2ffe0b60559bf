"""An arena's pilot: rounds of matches, in each of which every model plays."""

from collections import Counter
from collections.abc import Sequence
from math import floor

import msgspec
from msgspec.structs import replace

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.kinds.arena.draw import Fixture, draw_fixtures
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.record.events import Run


def draw_matches(study: ArenaStudy, run: Run, questions: Sequence[str], size: int) -> tuple[Run, dict[str, float]]:
    """The run with a round for each of `questions`, or with `size` rounds of created tasks; and each match's weight."""
    drawn: list[Fixture] = []
    for number in range(len(questions) if study.questions else size):
        start, waiting = len(drawn), set(study.live(study.models))
        while waiting:
            fixture = _draw_one(study, run, len(drawn), drawn[start:])
            # Given by place, since the draw's own choice goes by the alphabet, which a new wording can change.
            topic = fixture.topic and study.topics[(run.seed + len(drawn)) % len(study.topics)]
            drawn.append(replace(fixture, topic=topic, question=questions[number] if questions else None))
            waiting -= {fixture.a, fixture.b}
    counts = Counter(fixture.type for fixture in drawn)
    shares = {"discussion": study.discussion_share, "task": 1 - study.discussion_share}
    a_day = study.matches_per_day / (sum(shares[each] for each in counts) or 1)
    weights = {fixture.id: a_day * shares[fixture.type] / counts[fixture.type] for fixture in drawn}
    return replace(run, draw=msgspec.to_builtins(drawn)), weights


def _draw_one(study: ArenaStudy, run: Run, place: int, earlier: Sequence[Fixture]) -> Fixture:
    """Each match has a seed of its own, so a larger sample begins with the matches of a smaller one."""
    share = study.discussion_share
    # Where the study has both types, the first two matches show one of each.
    is_discussion = place == 1 if place < 2 and 0 < share < 1 else floor(share * (place + 1)) > floor(share * place)
    single = study.model_copy(update={"matches_per_day": 1, "discussion_share": int(is_discussion)})
    (fixture,) = draw_fixtures(single, replace(run, seed=int(fingerprint([run.seed, place])[:12], 16)), earlier)
    return replace(fixture, id=f"match-{place + 1}")
