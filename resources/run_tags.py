"""What Litmus notes on a Dagster run, so that sensors and commands never have to read a message to know it."""

import dagster as dg

from litmus_pipeline.errors import BadInput, CheckFailed, Interrupted

PARTITION = "dagster/partition"
STARTED_BY = "litmus/started_by"
COMMAND_LINE = "command line"
SCHEDULE = "litmus/schedule"  # the schedule whose work this is, even when a sensor started it
OUTAGE = "litmus/outage"  # asks were left unsent for a cause that may pass
_ERROR = "litmus/error"
_CAUSE = "litmus/cause"
_CAUSE_CHARACTERS = 600  # PostgreSQL indexes a tag, and refuses a long one

_ERRORS: dict[str, type[BadInput | CheckFailed]] = {"bad input": BadInput, "failed check": CheckFailed}


def note_error(instance: dg.DagsterInstance, run_id: str, error: BaseException | None) -> None:
    for name, sort in _ERRORS.items():
        if isinstance(error, sort):
            tags = {_ERROR: "interrupted" if isinstance(error, Interrupted) else name}
            instance.add_run_tags(run_id, tags | {_CAUSE: str(error)[:_CAUSE_CHARACTERS]})


@dg.failure_hook
def note_step_error(context: dg.HookContext) -> None:
    note_error(context.instance, context.run_id, context.op_exception)
    context.log.error(str(context.op_exception))  # at the end of the run's log, and not below a stack trace


def refusal(run: dg.DagsterRun) -> BadInput | CheckFailed | None:
    """The error with which Litmus stopped the run on purpose, so that starting it again would not help."""
    sort = _ERRORS.get(run.tags.get(_ERROR, ""))
    return sort(run.tags[_CAUSE]) if sort else None


def cause_of_failure(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    if _CAUSE in run.tags:
        return run.tags[_CAUSE]
    kinds = dg.DagsterEventType
    failures = {kinds.STEP_FAILURE, kinds.RESOURCE_INIT_FAILURE, kinds.RUN_FAILURE}
    for record in instance.get_records_for_run(run.run_id, of_type=failures, limit=1).records:
        event = record.event_log_entry.get_dagster_event()
        error = getattr(event.event_specific_data, "error", None)
        # Dagster's own error says only where it happened.
        return str((error.cause or error).message) if error else event.message or ""
    return "Its log in Dagster has the cause."
