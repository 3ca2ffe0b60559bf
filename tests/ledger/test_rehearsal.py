import csv
from collections import Counter
from datetime import date, timedelta
from importlib.resources import files

import pytest

from litmus_pipeline.kinds.ledger.planning import rehearsal
from litmus_pipeline.reading.yes_no import find_whole
from tests.ledger.world import World


@pytest.mark.parametrize("start", range(0, 100, 13))
def test_sixty_simulated_days_of_the_example_show_every_rule_whenever_they_start(start):
    example = files("litmus_pipeline") / "kinds/ledger/example/questions.csv"
    items = [row["id"] for row in csv.DictReader(example.read_text(encoding="utf-8").splitlines())]
    world = World(*items, models=["alpha", "beta", "gamma", "delta"])
    world.day = date(2026, 10, 1) + timedelta(days=start)
    said = Counter()

    def answer(slot):
        [parsed] = {
            (found.answer if (found := find_whole(text)) else "OTHER")
            for text in rehearsal(slot.item, slot.model, world.day)
        }
        said[parsed] += 1
        return parsed

    world.live(60, answer)
    states = [world.state(item) for item in items]
    assert {state.state for state in states} == {"daily", "archived"}
    assert "a drift" in {state.reactivated_by for state in states}
    assert world.shifts()
    assert set(said) == {"YES", "NO", "OTHER"}
