"""A pilot in a few sentences and two tables, for the terminal and the private page alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from litmus_pipeline.collecting.costs import Cost
from litmus_pipeline.collecting.piloting.pilot import Pilot
from litmus_pipeline.collecting.piloting.projection import Projection, project
from litmus_pipeline.collecting.piloting.results import ReplyCounts, Results, TextTable, share
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.lab.folder import Lab


@dataclass(frozen=True)
class PilotSummary:
    pilot: Pilot
    results: Results
    flaws: Sequence[ReplyCounts]
    projection: Projection | None

    @classmethod
    def of(cls, lab: Lab, pilot: Pilot) -> "PilotSummary":
        results = Results(pilot)
        return cls(pilot, results, results.flaws(), project(lab, pilot))

    @property
    def asks(self) -> dict[str, int]:
        """`shared` are the asks whose request equals another's of this pilot, which was sent for both."""
        report, tried = self.pilot.report, [each for each in self.pilot.tried if each.ask]
        new = report.replies + report.errors - report.programs_run
        reused, unsent = sum(each.reused for each in tried), sum(each.call.outcome == "unsent" for each in tried)
        shared = max(0, len(tried) - new - reused - unsent)
        return {"asks": len(tried), "new": new, "reused": reused, "shared": shared, "unsent": unsent}

    def opening(self) -> Iterator[str]:
        pilot, asks = self.pilot, self.asks
        items, spent = len(pilot.sample.weights), Cost(pilot.report.spent_usd, pilot.report.unknown_costs)
        unit = kind_named(pilot.study.kind).unit
        words = {"new": "sent now", "reused": "from earlier pilots", "shared": "equal to another", "unsent": "unsent"}
        parts = ", ".join(f"{asks[name]:,} {each}" for name, each in words.items() if asks[name] or name == "new")
        yield f"{items:,} {unit[items != 1]}, {asks['asks']:,} asks: {parts}. Spent: {spent}."
        if simulated := [name for name, member in pilot.study.roster.items() if member.api == "simulated"]:
            yield f"Simulated, so their replies are made up: {', '.join(simulated)}."
        yield from kind_named(pilot.study.kind).advice(pilot.study, pilot.calls)

    def flaws_table(self) -> TextTable:
        headings = ["model", "role", "replies", "errors", "unsent", "cut off", "refused", "unreadable", "result"]
        rows = [
            [f.model, f.role, f.replies, f.errors, f.unsent]
            + [share(count, f.replies) for count in (f.cut_off, f.refused, f.unreadable)]
            + [f.result]
            for f in self.flaws
        ]
        return TextTable("Replies", headings, rows)

    def cost_table(self) -> TextTable | None:
        if not self.projection:
            return None
        rows = [
            [line.model, line.role, line.calls, _tokens(line.input_tokens), _tokens(line.output_tokens), str(line.cost)]
            for line in self.projection.lines
        ]
        return TextTable("Projected cost", ["model", "role", "calls", "tokens in", "tokens out", "cost"], rows)

    def cost(self) -> Iterator[str]:
        if not (whole := self.projection):
            yield f"No cost is projected while {self.pilot.unsent:,} of the pilot's calls are unsent. Pilot again."
            return
        first_days, times = self.pilot.study.first_days
        line = f"{'A day of the' if whole.per == 'day' else 'The whole'} study: {whole.calls:,} calls, {whole.total}"
        yield f"{line} (answering {whole.answering}; judging {whole.judging})."
        if first_days and times > 1:
            days = f"its first {first_days} days" if first_days > 1 else "its first day"
            yield f"A new question costs {times} times as much on {days}, and less once it is archived."
        if saving := whole.total.batch_saving_usd:
            yield f"With `batch: true`: {Cost(whole.total.usd - saving, whole.total.unpriced)}."
        if whole.total.unpriced:
            yield "For the unknown part, give each model a `price` in litmus.yaml and pilot again. That sends nothing."


def _tokens(mean: float | None) -> str:
    return "unknown" if mean is None else f"{mean:,.0f}"
