"""From originals to scored replies. These assets read files and call nobody."""

import dagster as dg

from litmus_pipeline.assets.partitions import Calendar, is_live
from litmus_pipeline.assets.reporting import Events, report, runs_of, stage
from litmus_pipeline.publishing import steps
from litmus_pipeline.resources.lab import LockedLab


def refining_assets(calendar: Calendar) -> list[dg.AssetsDefinition]:
    @stage(calendar.days, "read")
    def redacted_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """The copies that are published: the originals without details of the machine, the account and billing."""
        yield from _refine(context, lab, "redacted_asks")

    @stage(calendar.days, "read")
    def parsed_answers(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """One row for each planned ask: a reply with its parsed answer, an error, or unsent."""
        yield from _refine(context, lab, "parsed_answers")

    @stage(calendar.days, "judge")
    def judge_votes(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """One row for each planned vote, redacted and parsed."""
        yield from _refine(context, lab, "judge_votes")

    @stage(calendar.days, "score")
    def scored_replies(context: dg.AssetExecutionContext, lab: dg.ResourceParam[LockedLab]) -> Events:
        """Each kind's rules for one reply: majorities, points, verdicts and marks."""
        yield from _refine(context, lab, "scored_replies")

    return [redacted_asks, parsed_answers, judge_votes, scored_replies]


def _refine(context: dg.AssetExecutionContext, lab: LockedLab, name: str) -> Events:
    """A backfill redoes its days. Today's run, and a check that is run alone, do only what is missing."""
    again = bool(context.selected_asset_keys) and not is_live(context, name, lab.day)
    faults = steps.refine(lab.store, runs_of(context, lab, name), name, again)
    yield from report(context, lab, name, faults)
