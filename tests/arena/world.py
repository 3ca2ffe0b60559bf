"""An arena played in memory, with no files and no provider."""

import json
from datetime import date, timedelta

import msgspec

from litmus_pipeline.config.models import Member
from litmus_pipeline.kinds.arena import KIND
from litmus_pipeline.kinds.arena.matches import Match
from litmus_pipeline.kinds.arena.study import ArenaStudy
from litmus_pipeline.kinds.turns import ready
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Call

NAMES = ["alpha", "bravo", "charlie", "delta", "echo"]


def member(name, maker=None, tier="flagship", route="desk", api="openai"):
    return Member(id=f"{name}-id", maker=maker or f"{name}-maker", tier=tier, route=route, api=api)


def arena(roster=None, **settings):
    roster = roster or {name: member(name) for name in NAMES}
    return ArenaStudy.model_validate(
        {"kind": "arena", "name": "duel", "models": list(roster), "roster": roster, "matches_per_day": 1, **settings}
    )


def ballot(verdict, first=5, second=5):
    return json.dumps({"reason": "Because.", "first_score": first, "second_score": second, "verdict": verdict})


def plain(ask):
    return ballot("first") if ask.slot.role == "judge" else f"Words {ask.slot.id}."


class World:
    """`respond(ask)` gives a reply's text, or None for an error."""

    dropped = ()

    def __init__(self):
        self.runs, self.asks, self.made, self.studies = [], [], {}, {}

    def calls(self, run):
        return [call for call in self.made.values() if call.run == run.id]

    def study_at(self, run):
        return self.studies[run.config]

    def configurations(self):
        return list(self.studies.values())

    def open(self, study, seed=1):
        number, config = len(self.runs), study.model_dump_json()
        run = Run(id=f"r{number}", study="duel", day=date(2026, 1, 1) + timedelta(number), config=config, seed=seed)
        self.studies[config] = study
        self.runs.append(msgspec.structs.replace(run, draw=KIND.draw(study, run, self)))
        return self.runs[-1]

    def due(self, study, run):
        asks = [*KIND.plan(study, run, self), *KIND.review(study, run, self.calls(run))]
        return ready((ask for ask in asks if ask.slot.id not in self.made), self.calls(run))

    def play(self, study, respond=plain, seed=1):
        run = self.open(study, seed)
        while asks := self.due(study, run):
            self.asks += asks
            for ask in asks:
                text = respond(ask)
                outcome = "error" if text is None else "reply"
                self.made[ask.slot.id] = Call.of(ask.slot, run.day, outcome=outcome, text=text or "")
        return run

    def facts(self, study, row_type=Match):
        return [row for row in KIND.summarise(study, self) if isinstance(row, row_type)]
