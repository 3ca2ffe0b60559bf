"""The stages of a run, and their order. The assets' graph and every way of running without Dagster follow this."""

from collections.abc import Callable, Collection, Mapping

# Each stage, with those whose output it reads. A stage is listed after all of those.
UPSTREAM: Mapping[str, tuple[str, ...]] = {
    "raw_asks": (),
    "archived_asks": (),  # after the day's asks, which can bring an archived question back into the daily run
    "redacted_asks": ("raw_asks", "archived_asks"),
    "parsed_answers": ("redacted_asks",),
    "raw_votes": ("parsed_answers",),
    "executions": ("parsed_answers",),
    "judge_votes": ("parsed_answers", "raw_votes"),
    "scored_replies": ("judge_votes", "executions"),
    "facts": ("scored_replies",),
    "marts": ("facts",),  # the dbt models
    "site": ("marts",),
}


def in_order(stages: Collection[str]) -> list[str]:
    return sorted(stages, key=list(UPSTREAM).index)


def run_in_order(**steps: Callable[[], object]) -> None:
    """Call each function at the place of the stage that it is named for."""
    for stage in in_order(steps):
        steps[stage]()
