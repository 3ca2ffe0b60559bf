"""Every check, under the one asset that it is on."""

from collections.abc import Iterator, Mapping

from litmus_pipeline.calls.store import REBUILD, RunStore
from litmus_pipeline.checks import call_rows, file_rows, warehouse_rows
from litmus_pipeline.checks.evaluation import Check, CheckResult, evaluate
from litmus_pipeline.errors import CheckFailed

_OUTCOMES = ("planned", "replies", "errors", "unsent")


def _warning(name: str, description: str, words: str, flaw: call_rows.Flaw, fix: str, *roles: str) -> Check:
    return Check(
        name,
        f"Warns when over 10% of one real model's {description}.",
        "shares",
        call_rows.shares(words, flaw, roles=roles),
        f"{{flawed}} of {{replies}} {words}.",
        fix,
        ("flawed", "replies", "simulated"),
        blocking=False,
    )


ORIGINALS = Check(
    "originals_as_sealed",
    "Every original, plan and configuration has the fingerprint that the log gives it.",
    "originals",
    file_rows.originals,
    "Compared {rows} files, holding {records} records, with the log.",
    "Restore the file from a backup.",
    ("records",),
)
COPIES = Check(
    "raw_equals_redacted",
    "Each redacted copy is as logged, and holds as many records, replies and errors as its original.",
    "copies",
    file_rows.copies,
    "Compared {rows} copies, holding {records} records, with the log.",
    REBUILD,
    ("records",),
)

# In the order of the pipeline, so the first check to fail is the nearest to the cause.
CHECKS: Mapping[str, tuple[Check, ...]] = {
    "redacted_asks": (
        ORIGINALS,
        Check(
            "records_are_valid",
            "Each record has a known format and is filed under its run, and each reply or error keeps its response.",
            "records",
            file_rows.original_records,
            "Validated {rows} records.",
            "Leave the run out with `litmus drop`.",
        ),
        COPIES,
        Check(
            "copies_are_redacted",
            "No copy keeps the fields that name the machine or a route's address.",
            "redaction",
            file_rows.copied_records,
            "Validated {rows} copied records.",
            REBUILD,
        ),
    ),
    "parsed_answers": (
        Check(
            "outcomes_add_up",
            "In each run, the planned calls equal replies + errors + unsent, and every record was parsed.",
            "outcomes",
            call_rows.outcomes,
            "{planned} calls were planned: {replies} replies, {errors} errors and {unsent} unsent.",
            REBUILD,
            _OUTCOMES,
        ),
        Check(
            "answers_are_valid",
            "Each call has one row and an outcome. Only a reply has an answer. A reply or error points to its record.",
            "calls",
            call_rows.answers,
            "Validated {rows} calls.",
            REBUILD,
        ),
        _warning(
            "few_cut_off",
            "replies in a run reached the output limit",
            "replies were cut off",
            lambda replies: replies["truncated"],
            "Raise max_tokens.",
        ),
        _warning(
            "few_empty",
            "replies in a run had no text, other than those cut off or refused",
            "replies were empty",
            call_rows.is_empty,
            "Read the raw responses on the site.",
        ),
        _warning(
            "few_refused",
            "replies in a run were refused or filtered",
            "replies were refused",
            lambda replies: replies["refused"],
            "Read the refusals on the site.",
        ),
        _warning(
            "few_unreadable",
            "replies in a run were whole, but gave no answer that the study's rules could read",
            "replies were unreadable",
            call_rows.is_unreadable,
            "Compare them with the form that the prompt asks for.",
        ),
    ),
    "judge_votes": (
        Check(
            "votes_add_up",
            "In each run, the planned votes and executions equal replies + errors + unsent, and all were parsed.",
            "outcomes",
            call_rows.vote_outcomes,
            "{planned} votes and executions were planned: {replies} replies, {errors} errors and {unsent} unsent.",
            REBUILD,
            _OUTCOMES,
        ),
        Check(
            "votes_are_valid",
            "Each vote and execution has one row and an outcome, and a reply or error points to its record.",
            "calls",
            call_rows.votes,
            "Validated {rows} votes and executions.",
            REBUILD,
        ),
        _warning(
            "few_invalid_votes",
            "votes in a run, as a judge or second reader, were invalid",
            "votes were invalid",
            call_rows.is_invalid_vote,
            "Raise the judge's max_tokens, or use another judge.",
            *call_rows.VOTE_ROLES,
        ),
    ),
    "scored_replies": (
        Check(
            "every_run_scored",
            "Every run is scored from its present calls and rules, and its files of scores are as they were written.",
            "scored_files",
            call_rows.scored_files,
            "Compared {rows} files of scores with their fingerprints.",
            REBUILD,
        ),
        Check(
            "scores_are_valid",
            "Each scored row belongs to its run's study, and its numbers are finite.",
            "scores",
            call_rows.scores,
            "Validated {rows} scored rows.",
            REBUILD,
        ),
    ),
    "facts": (
        Check(
            "facts_are_valid",
            "The warehouse holds each run once, with a cadence, an edition and every planned call.",
            "facts",
            warehouse_rows.loaded_runs,
            "The warehouse holds {rows} runs with {calls} calls, of {planned} planned.",
            REBUILD,
            ("calls", "planned"),
        ),
    ),
    "answers": (
        Check(
            "totals_equal_a_recount",
            "Each published total equals a recount that is made in pandas from the parsed files, without dbt.",
            "totals",
            warehouse_rows.totals,
            "Compared {rows} published cells with a recount.",
            REBUILD,
        ),
    ),
}


def evaluate_unchecked(
    store: RunStore, through: str = "answers", *, rehash: bool = False
) -> Iterator[tuple[str, CheckResult]]:
    """Each blocking check's asset and result, up to the asset `through`, if it had anything left to read.

    `rehash` reads every original and copy again.
    """
    for asset, checks in CHECKS.items():
        for check in (check for check in checks if check.blocking):
            result = evaluate(check, store, afresh=rehash and check in (ORIGINALS, COPIES), only_new=True)
            if result.rows_read or result.faults:
                yield asset, result
        if asset == through:
            return


def require_passed(store: RunStore, through: str = "answers") -> None:
    """Raise the first fault of any blocking check."""
    for _, result in evaluate_unchecked(store, through):
        if not result.passed:
            raise CheckFailed(result.faults[0])
