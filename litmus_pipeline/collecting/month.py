"""The month ahead: what the lab will spend, and what its caps must keep for the studies that cannot wait."""

from calendar import monthrange
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from litmus_pipeline.collecting.costs import Cost
from litmus_pipeline.collecting.executor.budget import NOTHING_ASIDE, BudgetReserve
from litmus_pipeline.collecting.executor.spent import PICO, recorded_spending
from litmus_pipeline.collecting.forecast import MARGIN, Forecast, cost_of, forecast_of, money_needed
from litmus_pipeline.collecting.planning import DueRun, Planner
from litmus_pipeline.collecting.preflight import follow_ups
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.editions import PERIODS_A_YEAR, Every, period_of
from litmus_pipeline.record.events import Cadence, Run
from litmus_pipeline.record.types import Ask


class Month(Struct):
    """The present calendar month, in UTC."""

    month: str
    cap_usd: float | None
    spent: Cost  # so far, with the reservations of open batches and of lost calls
    due: Cost  # what `litmus run` would ask now
    later: Cost  # the studies that recur, on the days after today
    total: Cost  # of those three
    whole_month: Cost  # the studies that recur, from this month's first day to its last


class _Pace(NamedTuple):
    """What a study that recurs costs from tomorrow on."""

    each: Cost = Cost()  # in one period
    every: Every = "day"
    baseline: Cost = Cost()  # what a ledger's new questions add to a day
    baseline_days: int = 0

    def rest_of_month(self, today: date, *, whole: bool = False) -> Cost:
        """For the periods that begin in this month after today, or with `whole` on any of its days."""
        days = (today.replace(day=number + 1) for number in range(monthrange(today.year, today.month)[1]))
        periods = sum((whole or each > today) and period_of(self.every, each) == each for each in days)
        return self.each * periods + self.baseline * (0 if whole else min(periods, self.baseline_days))


def project_month(lab: Lab, known: Sequence[Forecast]) -> Month:
    """For every study of the lab. `known` are the forecasts that have been made already."""
    today, forecasts = lab.today(), {each.study: each for each in known}
    days = recorded_spending(lab, today.replace(day=1)).values()
    spent = Cost(sum(day.amount for day in days) / PICO, sum(day.unknown for day in days))
    due = later = whole = Cost()
    for name, study in lab.studies.items():
        pace = _pace(planner := Planner(lab, study))
        due += (forecasts.get(name) or forecast_of(planner)).cost
        later += pace.rest_of_month(today)
        whole += pace.rest_of_month(today, whole=True)
    parts = (spent, due, later, spent + due + later, whole)
    return Month(f"{today:%Y-%m}", lab.settings.max_usd_per_month, *(part.rounded() for part in parts))


def set_aside(lab: Lab, planners: Sequence[Planner], had_turn: Collection[str] = ()) -> BudgetReserve:
    """What other work must leave of the caps for these studies: today's calls, and those of the rest of the month."""
    daily_cap, monthly_cap = lab.settings.max_usd_per_day, lab.settings.max_usd_per_month
    if daily_cap is None and monthly_cap is None:
        return NOTHING_ASIDE
    today = later = 0.0
    for planner in planners:
        with suppress(BadInput):  # a study that cannot be run needs no money, and must not stop the others
            usd, is_whole = money_needed(planner)
            # A study of unknown cost that has not had its turn may need all that is left.
            today += usd if is_whole or planner.study.name in had_turn else float("inf")
            if monthly_cap is not None:
                later += _pace(planner, room=True).rest_of_month(lab.today()).usd
    return BudgetReserve(min(today, daily_cap or 0.0), min(today + later, monthly_cap or 0.0))


def can_wait(planner: Planner) -> tuple[bool, bool, int]:
    """A sort key: a ledger's day cannot come back, an arena's can be finished late, and then short periods lead."""
    every = planner.study.every
    return not planner.kind.recurs, not planner.kind.bound_to_day, -PERIODS_A_YEAR[every] if every else 0


def _pace(planner: Planner, *, room: bool = False) -> _Pace:
    """Questions are taken to stay in their present states. With `room`, a day may cost a little more than the last."""
    if not (planner.kind.recurs or planner.study.every):
        return _Pace()
    today, margin = planner.lab.today(), MARGIN if room else 1
    asks, extra, days = _asks_on(planner, today + timedelta(days=1), "daily"), list[Ask](), 0
    if first_days := planner.study.first_days[0]:
        asks, extra = [ask for ask in asks if not ask.slot.repeat], [ask for ask in asks if ask.slot.repeat]
        days = max(1, first_days - 1)
    weekly = _asks_on(planner, today + timedelta(days=7 - today.weekday()), "weekly")
    daily = cost_of(planner, asks) + cost_of(planner, weekly) * (1 / 7)
    return _Pace(daily * margin, planner.study.every or "day", cost_of(planner, extra) * margin, days)


def _asks_on(planner: Planner, day: date, cadence: Cadence) -> list[Ask]:
    """The asks of a run that opened on that day, with all that their replies would bring."""
    kind, study = planner.kind, planner.study
    if cadence not in kind.cadences:
        return []
    run = Run(id=f"{study.name}-{day}-0", study=study.name, day=day, config="", seed=0, cadence=cadence)
    run = replace(run, draw=kind.draw(study, run, planner.history))
    asks = planner.askable(kind.plan(study, run, planner.history))
    return asks + follow_ups(planner, DueRun(run, asks))
