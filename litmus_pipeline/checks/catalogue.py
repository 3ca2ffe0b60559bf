"""Every check, and the stages that it is on."""

from collections.abc import Mapping

from litmus_pipeline.checks import frames, reconcile, recount
from litmus_pipeline.checks.check import Check, Reconciliation, ShareWarning, TableValidation, Validation
from litmus_pipeline.lab.store import REBUILD, RunStore
from litmus_pipeline.record.events import Run


def _sealed(store: RunStore, run: Run) -> object:
    return [sealed.sha256 for sealed in store.archive.segments[run.id]]


def _copied(store: RunStore, run: Run) -> object:
    copies = (store.archive.redactions.get(sealed.file) for sealed in store.archive.segments[run.id])
    return [copy and copy.sha256 for copy in copies]


def _parsed(store: RunStore, run: Run) -> object:
    return stamp.tables if (stamp := store.stamp(run, "parsed")) else None


def _scored(store: RunStore, run: Run) -> object:
    return stamp.tables if (stamp := store.stamp(run, "scored")) else None


ON_ORIGINALS = (
    Reconciliation("originals_as_sealed", reconcile.originals),
    Validation("records_are_valid", "originals", frames.originals, _sealed, "Leave the run out with `litmus drop`."),
)
FACTS = TableValidation("facts_are_valid", "facts", frames.facts)
TOTALS = Reconciliation("totals_equal_a_recount", recount.totals)

# For the stages that are partitioned by day or week, in the order in which they are tried.
CHECKS: Mapping[str, tuple[Check, ...]] = {
    "raw_asks": ON_ORIGINALS,
    "archived_asks": ON_ORIGINALS,
    "raw_votes": ON_ORIGINALS,
    "executions": ON_ORIGINALS,
    "redacted_asks": (
        *ON_ORIGINALS,
        Reconciliation("raw_equals_redacted", reconcile.copies),
        Validation("copies_are_redacted", "copies", frames.copies, _copied, REBUILD),
    ),
    "parsed_answers": (
        Reconciliation("outcomes_add_up", reconcile.outcomes),
        Validation("answers_are_valid", "calls", frames.answers, _parsed, REBUILD),
        ShareWarning("few_cut_off", frames.cut_off, "Raise max_tokens."),
        ShareWarning("few_empty", frames.empty, "Read the raw responses on the site."),
        ShareWarning("few_refused", frames.refused, "Read the refusals on the site."),
        ShareWarning("few_unreadable", frames.unreadable, "Compare them with the form that the prompt asks for."),
    ),
    "judge_votes": (
        Reconciliation("votes_add_up", reconcile.votes),
        Validation("votes_are_valid", "calls", frames.votes, _parsed, REBUILD),
        ShareWarning("few_invalid_votes", frames.invalid_votes, "Raise the judge's max_tokens, or use another judge."),
    ),
    "scored_replies": (
        Reconciliation("every_run_scored", reconcile.scores),
        Validation("scores_are_valid", "scores", frames.scores, _scored, REBUILD),
    ),
}
