"""Measures spells: the chance that an answer merely repeats the one before, instead of being drawn afresh.

After a switch from one answer to the other, independent answers hold the next day exactly as often as they switch
back, whatever the share of each. Spells of strength r hold in (1 + r) / 2 of cases. A drift brings an archived question
back to the daily run, so archiving does not disturb this count.
"""

from typing import NamedTuple

import numpy as np

from litmus_pipeline.statistics.numbers import NO_REPLY, Floats, Ints

_LONGEST_SPELL = 20  # replies. A switch with no other this near may be a lasting change, and is not counted.
_STRONGEST = 0.9


class Switches(NamedTuple):
    """Running totals over a model's questions, as they were known on each day."""

    held: Floats
    undone: Floats

    def cautious_strength(self) -> Floats:
        """For each day, a little above the estimate. It is 0.1 before any switch has been seen."""
        seen = self.held + self.undone
        return np.clip((self.held - self.undone + np.sqrt(seen) / 2 + 1) / (seen + 10), 0.01, _STRONGEST)

    def strength(self) -> float:
        """The estimate from all days, or 0 if it is within two standard errors of that."""
        excess, seen = self.held[-1] - self.undone[-1], self.held[-1] + self.undone[-1]
        return round(min(float(excess / seen), _STRONGEST), 4) if excess > 2 * np.sqrt(seen) else 0.0


def count_switches(answers: Ints) -> Switches:
    """`answers` is one model's grid."""
    rows, days = np.nonzero(answers != NO_REPLY)
    said = answers[rows, days]
    same_row = rows[1:] == rows[:-1]
    at = np.flatnonzero((said[1:-1] != said[:-2]) & same_row[:-1] & same_row[1:]) + 1
    held, known = said[at + 1] == said[at], days[at + 1]
    near = (np.diff(at) <= _LONGEST_SPELL) & (rows[at[1:]] == rows[at[:-1]])
    follows, leads = np.zeros((2, len(at)), dtype=bool)
    follows[1:], leads[:-1] = near, near
    known = np.where(follows, known, np.roll(known, -1))  # the start of a spell counts once its end does
    totals = (np.bincount(known[(follows | leads) & each], minlength=answers.shape[1]) for each in (held, ~held))
    return Switches(*(np.cumsum(total, dtype=np.float64) for total in totals))


def worth(strength: float) -> float:
    """How many independent replies one reply is worth, among spells of this strength."""
    return (1 - strength) / (1 + strength)
