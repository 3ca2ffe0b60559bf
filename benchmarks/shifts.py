"""Plant changes in seeded series of YES and NO, and count what a ledger flags as shifts.

    python benchmarks/shifts.py [--seeds N]

A trial has 400 series of 60 days. In 20, the share of YES falls from 95% to 5% on a day between 10 and 50. The others
keep one share throughout. The exit status is 1 if any trial finds fewer than 19, or flags more than 3 other shifts.
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from litmus_pipeline.kinds.ledger.past import Past
from litmus_pipeline.kinds.ledger.shifts import find_shifts
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.record.events import Run

SERIES, PLANTED, DAYS = 400, 20, 60
FIRST_DAY = date(2026, 1, 1)
STEADY_SHARES = {"95%": [0.95], "80%": [0.8], "50%": [0.5], "0% to 100%": [0, 0.05, 0.2, 0.5, 0.8, 1]}


class Trial(NamedTuple):
    found: int
    others: int  # every other shift: in a steady series, a second one in a planted series, or of the whole model
    dated: int  # of those found, within a day of the change

    @property
    def passed(self) -> bool:
        return self.found >= 19 and self.others <= 3


class Seeded:
    """As much of a study's history as shifts read."""

    def __init__(self, seed: int, steady: Sequence[float]) -> None:
        rng = random.Random(seed)
        self.changes = {f"q{number}": rng.randint(10, 50) for number in range(PLANTED)}
        shares = {item: [0.95] * day + [0.05] * (DAYS - day) for item, day in self.changes.items()}
        shares |= {f"q{number}": [rng.choice(steady)] * DAYS for number in range(PLANTED, SERIES)}
        self.answers = {item: ["YES" if rng.random() < each else "NO" for each in own] for item, own in shares.items()}
        days = (FIRST_DAY + timedelta(days=day) for day in range(DAYS))
        self.runs = [Run(id=f"s-{day}-1", study="s", day=day, config="", seed=0) for day in days]

    def first_name(self, model: str, route: str) -> tuple[str, str]:
        return model, route

    def columns(self, run: Run, *names: str) -> Iterator[tuple]:
        call = {"repeat": 0, "model": "m", "route": "r", "model_id": "m", "served_model": "m"}
        for item, answers in self.answers.items():
            call |= {"item": item, "answer": answers[(run.day - FIRST_DAY).days]}
            yield tuple(call[name] for name in names)


def trial(seed: int, steady: Sequence[float]) -> Trial:
    history = Seeded(seed, steady)
    shifts = find_shifts(Past(history, history.runs), Ledger.model_fields["false_discovery_rate"].default)
    found = [shift for shift in shifts if shift.item in history.changes and shift.towards == "NO"]
    items = {shift.item for shift in found}
    dated = {shift.item for shift in found if abs((shift.day - FIRST_DAY).days - history.changes[shift.item]) <= 1}
    return Trial(len(items), len(shifts) - len(items), len(dated))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=25, help="trials for each kind of steady series")
    seeds = range(parser.parse_args().seeds)
    print("| steady share of YES | trials passed | fewest found | most others | others in all | dated within a day |")
    print("|---|---|---|---|---|---|")
    passed = True
    for label, steady in STEADY_SHARES.items():
        trials = [trial(seed, steady) for seed in seeds]
        found, others, dated = zip(*trials, strict=True)
        passes = sum(each.passed for each in trials)
        cells = [
            label,
            f"{passes} of {len(trials)}",
            min(found),
            max(others),
            sum(others),
            f"{sum(dated)} of {sum(found)}",
        ]
        print("|", " | ".join(map(str, cells)), "|")
        passed &= passes == len(trials)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
