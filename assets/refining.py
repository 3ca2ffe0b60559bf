"""From originals to scored replies. These assets read files and call nobody."""

from typing import Any

import dagster as dg

from litmus_pipeline.assets import checks, metadata
from litmus_pipeline.assets.checks import Events
from litmus_pipeline.assets.partitions import ONE_RUN, Calendar, runs_to_redo
from litmus_pipeline.build import reconcile
from litmus_pipeline.stages import Check, Stages


def refining_assets(calendar: Calendar) -> list[dg.AssetsDefinition]:
    def daily(name: str, group: str, **its_checks: Check) -> dict[str, Any]:
        return {
            "partitions_def": calendar.days,
            "backfill_policy": ONE_RUN,
            "group_name": group,
            "kinds": {"python"},
            "check_specs": [checks.spec(name, *check) for check in its_checks.items()],
        }

    @dg.asset(
        deps=["raw_asks", "archived_asks"],
        **daily("redacted_asks", "read", originals_as_sealed=reconcile.originals, raw_equals_redacted=reconcile.copies),
    )
    def redacted_asks(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """The copies that are published: the originals without details of the machine, the account and billing."""
        yield from checks.expect(lab, "originals_as_sealed", reconcile.originals)
        lab.redact(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_files)
        yield from checks.expect(lab, "raw_equals_redacted", reconcile.copies)

    @dg.asset(deps=[redacted_asks], **daily("parsed_answers", "read", outcomes_add_up=reconcile.outcomes))
    def parsed_answers(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """One row for each planned ask: a reply with its parsed answer, an error, or unsent."""
        lab.parse(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_calls)
        yield from checks.expect(lab, "outcomes_add_up", reconcile.outcomes)

    @dg.asset(deps=[parsed_answers, "raw_votes"], **daily("judge_votes", "judge", votes_add_up=reconcile.outcomes))
    def judge_votes(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """One row for each planned vote, redacted and parsed."""
        lab.parse()
        yield metadata.by_partition(context, lab, metadata.of_votes)
        yield from checks.expect(lab, "votes_add_up", reconcile.outcomes)

    @dg.asset(deps=[judge_votes, "executions"], **daily("scored_replies", "score", every_run_scored=reconcile.scores))
    def scored_replies(context: dg.AssetExecutionContext, lab: dg.ResourceParam[Stages]) -> Events:
        """Each kind's rules for one reply: majorities, points, verdicts and marks."""
        lab.score(runs_to_redo(context, lab))
        yield metadata.by_partition(context, lab, metadata.of_calls)
        yield from checks.expect(lab, "every_run_scored", reconcile.scores)

    return [redacted_asks, parsed_answers, judge_votes, scored_replies]
