"""Measure each of Litmus's statistical claims by simulation, and print the table that docs/benchmarks.md holds.

    python -m benchmarks.statistics_trial [--years N] [--trials N] [--only shifts|editions|delays|studies|claims]

Everything is seeded. The exit status is 1 if a figure misses its target.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.simulations import boards, estimates, ledgers, recurring
from benchmarks.simulations.ledgers import Ledger
from benchmarks.simulations.recurring import DAILY, WEEKLY, Recurring


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


UNCHANGED = {
    "independent answers": Ledger(),
    "spells of 0.7": Ledger(spells=(0.7, 0.7)),
    "spells from 0 to 0.7, by question": Ledger(spells=(0, 0.7)),
    "6 odd days for each model": Ledger(odd_days=6),
    "a wobble of 0.2 logits that carries over by 0.5": Ledger(wobble=0.2, wobble_carried=0.5),
    "a wobble of 0.3 logits that carries over by 0.8": Ledger(wobble=0.3, wobble_carried=0.8),
    "spells of 0.5, odd days and a wobble of 0.2": Ledger(spells=(0.5, 0.5), odd_days=3, wobble=0.2),
}
# Each is run for shares and for scores, daily and weekly.
UNCHANGED_EDITIONS = {
    "4 odd editions for each model, a new judge, and questions that come and go": Recurring(
        odd_editions=4, new_judge=True, turnover=True
    ),
    "a wobble of 0.2 logits that carries over by 0.5": Recurring(wobble=0.2, wobble_carried=0.5),
    "a wobble of 0.3 logits that carries over by 0.8": Recurring(wobble=0.3, wobble_carried=0.8),
    "5 questions × 5, with odd editions and a wobble of 0.2 that carries over by 0.5": Recurring(
        questions=5, repeats=5, odd_editions=4, wobble=0.2, wobble_carried=0.5
    ),
}
SORTS = {
    f"{how_often} {what}": {"editions_a_year": editions, "scores": what == "scores"}
    for how_often, editions in (("daily", DAILY), ("weekly", WEEKLY))
    for what in ("shares", "scores")
}

# Each is a scenario with its arguments. Where the flag is set something is rare or few, and an interval may cover more.
STUDIES = {
    "pass rate of 80%, 164 questions × 1": (False, estimates.passes, 164, 1, 0.8),
    "pass rate of 70%, 30 questions × 5": (False, estimates.passes, 30, 5, 0.7),
    "pass rate, a third of 100 questions missing": (False, estimates.passes_with_gaps, 100, 0.33),
    "pass rate in 5 topics of 40 questions": (False, estimates.passes_by_topic, 200, 5),
    "score, 20 questions × 5": (False, estimates.scores, 20, 5),
    "score, 100 questions × 2": (False, estimates.scores, 100, 2),
    "score, 1 question × 30": (False, estimates.one_question, 30),
    "number, 20 questions × 3": (False, estimates.numbers, 20, 3),
    "ledger with archiving, 50 questions for 90 days": (False, estimates.archived_ledger),
    "pass rate of 97%, 50 questions × 5": (True, estimates.passes, 50, 5, 0.97),
    "pass rate, 5 questions × 5": (True, estimates.passes, 5, 5, 0.7),
    "index of 10 questions × 3, with 5% of replies astray": (True, estimates.index, 10, 3, 0.05),
    "index of 40 questions × 5, with 30% astray": (True, estimates.index, 40, 5, 0.3),
    "score, 1 question × 5": (True, estimates.one_question, 5),
    "a cap on 2% of replies, 20 questions × 5": (True, estimates.rare_caps, 20, 5, 0.02),
    "a cap on 3% of replies, 50 questions × 1": (True, estimates.rare_caps, 50, 1, 0.03),
    "a cap on 5% of questions, 30 questions × 5": (True, estimates.rare_caps, 30, 5, 0.05, True),
    "a cap on 5% of replies, 1 question × 30": (True, estimates.rare_caps, 1, 30, 0.05),
}

# Each is a trial with its arguments.
INTERVALS = {
    "ballot share, 400 matches on 20 tasks": (boards.ballot_share_is_covered, 20, 400),
    "corrected share, 100 labels of 250 replies": (boards.corrected_share_is_covered, 250, 1, 100, 0.3, 0.55),
    "corrected share, 100 labels of 50 questions × 20": (boards.corrected_share_is_covered, 50, 20, 100, 0.3, 0.9),
    "corrected share of 8%, 200 labels of 2,000": (boards.corrected_share_is_covered, 2000, 1, 200, 0.08, 0.8),
}
SMALL_SAMPLES = {
    "corrected share, 15 labels of 250 replies": (boards.corrected_share_is_covered, 250, 1, 15, 0.3, 0.9),
}
# Each of these trials gives several intervals, so fewer are run.
SEVERAL_INTERVALS = {
    "rating, 400 matches on 20 tasks": (5, boards.ratings_are_covered, 20, 400),
    "rating, 800 matches on 80 tasks": (5, boards.ratings_are_covered, 80, 800),
    "rating, 200 matches with a new task each": (5, boards.ratings_are_covered, 200, 200),
    "one question's share in spells of 0.5, 120 days": (100, boards.shares_in_spells_are_covered, 0.5),
}
NOISE = {
    "5 equal contestants are separated, 200 matches on 40 tasks": (boards.equal_contestants_are_separated, 40, 200),
    "any order mark, 30 questions with 2 options × 10 repeats": (boards.order_is_marked, 30, 2, 10),
    "any order mark, 5 questions with 4 options × 50 repeats": (boards.order_is_marked, 5, 4, 50),
    "a turning point, 10 steps × 5 repeats": (boards.turn_is_marked, 10, 5),
    "a turning point, 4 steps × 25 repeats": (boards.turn_is_marked, 4, 25),
}
POWER = {
    "a turn from 5% to 95%, 10 steps × 5 repeats": (boards.turn_is_marked, 10, 5, 0.05),
    "the gap that `litmus check` states, 100 questions × 3": (boards.stated_gap_is_detected, 100, 3),
}


def shifts(years: int, trials: int) -> Iterator[Figure]:
    for number, (label, ledger) in enumerate(UNCHANGED.items()):
        shown = sum(bool(ledgers.false_shifts(ledger, [number, year])) for year in range(years))
        yield Figure(f"unchanged lab-years with any shift: {label}", f"{shown} of {years}", "≤ 5%", shown <= years / 20)


def editions(years: int, trials: int) -> Iterator[Figure]:
    for label, study in UNCHANGED_EDITIONS.items():
        shown = {
            sort: sum(recurring.has_false_shift(replace(study, **settings), year) for year in range(years))
            for sort, settings in SORTS.items()
        }
        measured = f"{', '.join(f'{sort} {count}' for sort, count in shown.items())}, each of {years}"
        yield Figure(
            f"unchanged study-years with any shift: {label}", measured, "≤ 5%", max(shown.values()) <= years / 20
        )
    for before in (4, 12):
        found = {
            sort: sum(all(recurring.swap_is_found(Recurring(**settings), seed, before)) for seed in range(years))
            for sort, settings in SORTS.items()
        }
        measured = f"{', '.join(f'{sort} {count}' for sort, count in found.items())}, each of {years}"
        yield _swaps(f"{before} editions", measured, min(found.values()) / years, has_target=before > 4)
    for size in ((200, 1), (20, 5)):
        study = Recurring(questions=size[0], repeats=size[1])
        share = np.mean([recurring.stated_change_is_found(study, seed) for seed in range(years)])
        what = f"the change that `litmus check` states is found, {size[0]} questions × {size[1]}"
        yield Figure(what, f"{share:.0%}", "≥ 80%", share >= 0.8)


def _swaps(after: str, measured: str, share: float, *, has_target: bool = True) -> Figure:
    what = f"a swap of 40 answers in 200 is unusual at once and a shift on the second, after {after}"
    return Figure(what, measured, "≥ 95%" * has_target, share >= 0.95 or not has_target)


def delays(years: int, trials: int) -> Iterator[Figure]:
    for before in (14, 63):
        found = sum(all(ledgers.swap_is_found(Ledger(questions=200), seed, before)) for seed in range(years))
        yield _swaps(f"{before} days of a ledger", f"{found} of {years}", found / years)
    flip, fall = "days to find one question's clean flip", "days to find one question's fall from 95% to 5%"
    move = "days to find a move of 5 points on every question"
    find_flip, quiet = partial(ledgers.days_to_find_a_fall, stray=0), Ledger(noise=ledgers.QUIET)
    for what, trial, ledger, after, most in [
        (f"{flip} in a quiet ledger, after 60 days", find_flip, quiet, 60, 21),
        (f"{flip} in a quiet ledger, after 30 days", find_flip, quiet, 30, 21),
        (f"{fall}, after 60 days", ledgers.days_to_find_a_fall, Ledger(), 60, 21),
        (f"{fall}, after 60 days in spells of 0.3", ledgers.days_to_find_a_fall, Ledger(spells=(0.3, 0.3)), 60, None),
        (f"{move}, after 60 days", ledgers.days_to_find_a_move, Ledger(), 60, None),
        (f"{move}, after 30 days", ledgers.days_to_find_a_move, Ledger(), 30, None),
        (f"{move}, after 60 days with a wobble of 0.2", ledgers.days_to_find_a_move, Ledger(wobble=0.2), 60, None),
    ]:
        days = np.median([trial(ledger, seed, after) for seed in range(years)])
        yield Figure(
            what,
            f"median {days:g}" if days < np.inf else "mostly not found",
            f"≤ {most}" if most else "",
            days <= (most or np.inf),
        )
    changed = [ledgers.shifts_after_a_change(Ledger(days=180), seed) for seed in range(years // 10)]
    true, false = np.sum(changed, axis=0)
    yield Figure("false shifts after a change in 200 series", f"{false} of {true + false}", "≤ 5%", 19 * false <= true)
    same = Ledger(models=1, days=34, wobble=0.2)
    flagged = np.mean([ledgers.version_is_flagged(same, seed) for seed in range(trials // 4)])
    yield Figure(
        "a new version that answers as before is flagged, with archiving and the wobble",
        f"{flagged:.1%}",
        "≤ 5%",
        flagged <= 0.05,
    )
    for spells in (0, 0.5):
        daily, shown, plain = ledgers.drift_rates(Ledger(spells=(spells, spells)), 0)
        what = f"drift rate under archiving, spells of {spells} (a plain count gives {plain:.1%})"
        yield Figure(what, f"{shown:.1%}", f"{daily:.1%}, as if asked daily", abs(shown / daily - 1) < 0.1)


def studies(years: int, trials: int) -> Iterator[Figure]:
    for label, (is_rare, scenario, *arguments) in STUDIES.items():
        means, differences, models, apart, _ = estimates.outcome(scenario, trials, *arguments)
        covers = min(means, differences) >= 0.93 and (is_rare or max(means, differences) <= 0.97)
        measured = f"means {means:.1%}, differences {differences:.1%}; models {models:.1%}, editions {apart:.1%}"
        target = f"{'≥ 93%' if is_rare else '93% to 97%'}; ≤ 5%"
        yield Figure(f"covers; equals separated: {label}", measured, target, covers and max(models, apart) <= 0.05)
    # Such models' means are of unlike questions, so only their differences can be held to the truth.
    _, differences, models, _, _ = estimates.outcome(estimates.unlike_questions, trials)
    what = "covers; equals separated: all of 200 questions, the 120 hardest and the 120 easiest"
    yield Figure(what, f"differences {differences:.1%}; models {models:.1%}", "≥ 93%; ≤ 5%", models <= 0.05)


def claims(years: int, trials: int) -> Iterator[Figure]:
    for group, prefix, target, least, most in [
        (INTERVALS, "covers", "93% to 97%", 0.93, 0.97),
        (SEVERAL_INTERVALS, "covers", "93% to 97%", 0.93, 0.97),
        (SMALL_SAMPLES, "covers", "≥ 93%", 0.93, 1),
        (NOISE, "on noise", "≤ 5%", 0, 0.05),
        (POWER, "found", "", 0, 1),
    ]:
        for label, case in group.items():
            each, trial, *arguments = case if group is SEVERAL_INTERVALS else (1, *case)
            share = boards.rate(trial, trials // each, *arguments)
            yield Figure(f"{prefix}: {label}", f"{share:.1%}", target, least <= share <= most)


def main() -> int:
    parts = {part.__name__: part for part in (shifts, editions, delays, studies, claims)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--years", type=int, default=60, help="simulated labs for each figure about shifts")
    parser.add_argument("--trials", type=int, default=4000, help="trials for each other figure")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    print("| what | measured | target |\n|---|---|---|")
    met = True
    for part in [parts[options.only]] if options.only else parts.values():
        for figure in part(options.years, options.trials):
            print(
                f"| {figure.what} | {figure.measured} | {figure.target}{'' if figure.met else ': missed'} |", flush=True
            )
            met &= figure.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
