"""A ledger and its history in memory, for living through many days without a file or a socket."""

from collections import Counter
from datetime import date, timedelta
from operator import attrgetter

from litmus_pipeline.kinds.coded import coded
from litmus_pipeline.kinds.ledger import KIND
from litmus_pipeline.kinds.ledger.facts import QuestionState, Shift
from litmus_pipeline.kinds.ledger.study import Ledger
from litmus_pipeline.kinds.ledger.versions import Version
from litmus_pipeline.record.events import Finding, Run
from litmus_pipeline.record.types import Call

MONDAY = date(2026, 3, 2)
ERROR, UNSENT = "error", "unsent"


def ledger(questions=("q",), models=("a", "b"), members=None, **settings):
    roster = {name: {"route": "r", "id": name, "api": "openai", **(members or {}).get(name, {})} for name in models}
    rows = [{"id": each, "text": f"{each}?"} if isinstance(each, str) else each for each in questions]
    data = {"kind": "ledger", "name": "s", "models": list(models), "roster": roster, "questions": rows}
    return Ledger.model_validate({**data, **settings})


class World:
    """Implements `History`. `answer(slot)` gives YES, NO, OTHER, ERROR or UNSENT."""

    def __init__(self, *questions, **settings):
        self.settings = {"questions": questions or ("q",), **settings}
        self.study = ledger(**self.settings)
        self.day = MONDAY
        self.runs = []
        self.served = {}
        self._calls = {}
        self._studies = {}

    def configure(self, **settings):
        self.settings |= settings
        self.study = ledger(**self.settings)

    def columns(self, run, *names):
        return map(attrgetter(*names), self._calls.get(run.id, {}).values())

    def coded(self, runs, *names):
        return coded(self.columns(run, *names) for run in runs)

    def names_of(self, run):
        return {name: (name, member.route) for name, member in self.study_at(run).roster.items()}

    def first_name(self, model, route):
        return model, route

    def member(self, model, route, model_id, before=None):
        return None

    def study_at(self, run):
        return self._studies[run.id]

    def collect(self, answer=lambda slot: "YES", again=False):
        """One command: the daily run, then the weekly one. Gives the asks that were sent."""
        sent = []
        for cadence in KIND.cadences:
            today = [run for run in self.runs if (run.day, run.cadence, run.source) == (self.day, cadence, "")]
            if not today or (again and cadence == "daily"):
                today.append(self._next_run(self.day, cadence=cadence))
            for run, ask in [(each, ask) for each in today for ask in KIND.plan(self.study, each, self)]:
                known = self._calls.get(run.id, {}).get(ask.slot)
                if known is None or known.outcome == UNSENT:
                    slot = ask.slot
                    self._file(run, slot.item, slot.model, slot.repeat, answer(slot))
                    sent.append(ask)
        return sent

    def live(self, days=1, answer=lambda slot: "YES"):
        """Collect on each of some days. Gives each day's asks, counted by question."""
        asked = []
        for _ in range(days):
            asked.append(dict(Counter(ask.slot.item for ask in self.collect(answer))))
            self.day += timedelta(days=1)
        return asked

    def take_in(self, day, rows):
        """Import rows of item, model, repeat and answer."""
        run = self._next_run(day, source="old.jsonl")
        for row in rows:
            self._file(run, *row)

    def state(self, item="q"):
        return next(row for row in self._summary(QuestionState) if row.item == item)

    def versions(self):
        return self._summary(Version)

    def shifts(self):
        return self._summary(Shift)

    def findings(self):
        return self._summary(Finding)

    def _summary(self, row_type):
        return [row for row in KIND.summarise(self.study, self) if isinstance(row, row_type)]

    def _next_run(self, day, **fields):
        return Run(id=f"s-{day}-{len(self._calls) + 1}", study="s", day=day, config="", seed=0, **fields)

    def _file(self, run, item, model, repeat, answer):
        if run.id not in self._calls:
            self.runs = sorted([*self.runs, run], key=attrgetter("day"))
            self._calls[run.id], self._studies[run.id] = {}, self.study
        member = self.study.roster[model]
        replied = answer not in (ERROR, UNSENT)
        call = Call(
            id="",
            study="s",
            run=run.id,
            day=run.day,
            role="answer",
            item=item,
            model=model,
            route=member.route,
            repeat=repeat,
            outcome="reply" if replied else answer,
            answer=answer if replied else None,
            model_id="" if answer == UNSENT else member.id,
            settings="" if answer == UNSENT else ", ".join(self.study.settings_of(member).values()),
            served_model=self.served.get(model, f"{member.id}-served") if replied else None,
        )
        self._calls[run.id][call.slot] = call
