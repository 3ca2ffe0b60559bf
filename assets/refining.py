"""From originals to scored replies. These assets read files and call nobody."""

import dagster as dg

from litmus_pipeline.assets import checks, metadata
from litmus_pipeline.assets.checks import Events
from litmus_pipeline.assets.partitions import Calendar, runs_to_redo
from litmus_pipeline.assets.staged import stage
from litmus_pipeline.checks import reconcile
from litmus_pipeline.resources.stages import Stages


def refining_assets(calendar: Calendar) -> list[dg.AssetsDefinition]:
    @stage(
        calendar.days,
        "read",
        ["raw_asks", "archived_asks"],
        originals_as_sealed=reconcile.originals,
        raw_equals_redacted=reconcile.copies,
    )
    def redacted_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """The copies that are published: the originals without details of the machine, the account and billing."""
        yield from checks.expect(lab, "originals_as_sealed", reconcile.originals)
        lab.redact(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_files)
        yield from checks.expect(lab, "raw_equals_redacted", reconcile.copies)

    @stage(calendar.days, "read", ["redacted_asks"], outcomes_add_up=reconcile.outcomes)
    def parsed_answers(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """One row for each planned ask: a reply with its parsed answer, an error, or unsent."""
        lab.parse(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_calls)
        yield from checks.expect(lab, "outcomes_add_up", reconcile.outcomes)

    @stage(calendar.days, "judge", ["parsed_answers", "raw_votes"], votes_add_up=reconcile.outcomes)
    def judge_votes(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """One row for each planned vote, redacted and parsed."""
        lab.parse()
        yield metadata.by_partition(context, lab, metadata.of_votes)
        yield from checks.expect(lab, "votes_add_up", reconcile.outcomes)

    @stage(calendar.days, "score", ["judge_votes", "executions"], every_run_scored=reconcile.scores)
    def scored_replies(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """Each kind's rules for one reply: majorities, points, verdicts and marks."""
        lab.score(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_calls)
        yield from checks.expect(lab, "every_run_scored", reconcile.scores)

    return [redacted_asks, parsed_answers, judge_votes, scored_replies]
