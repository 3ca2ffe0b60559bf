"""From a run's replies and executions to one verdict for each ask."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.reading.code import extract
from litmus_pipeline.record.types import Call

NO_CODE = "no_code"
FAILURES = {
    "assertion": "a test failed",
    "exception": "it raised an exception",
    "syntax": "it is not valid Python",
    "import": "it imports something outside the standard library",
    "timeout": "it ran out of CPU time",
    "blocked": "it slept or waited too long",
    "memory": "it ran out of memory",
    "output": "it printed too much",
    "exit": "it exited before the tests ended",
    "crash": "it crashed the interpreter",
    NO_CODE: "the reply holds no code",
}


class Verdict(Struct):
    run: str
    call: str
    verdict: str  # pass, fail, or pending: not yet run against today's tests
    failure: str | None = None
    sandbox: str | None = None
    execution: str | None = None


class VendorRow(Struct):
    position: int
    model: str
    benchmark: str
    percent: float
    source: str
    url: str | None


def replies_of(calls: Sequence[Call]) -> Iterator[Call]:
    return (call for call in calls if call.role == "answer" and call.outcome == "reply")


def executions_of(study: CodeStudy, calls: Sequence[Call]) -> dict[str, Call]:
    """By reply: its latest execution against today's tests. Others stay in the record, and count nowhere."""
    trials = {task.id: study.trial(task) for task in study.tasks}
    return {
        call.about: call
        for call in calls
        if call.role == "execution" and call.outcome == "reply" and call.condition.startswith(trials[call.item])
    }


def verdicts(study: CodeStudy, calls: Sequence[Call]) -> Iterator[Verdict]:
    """One for each reply."""
    tasks, executions = {task.id: task for task in study.tasks}, executions_of(study, calls)
    for reply in replies_of(calls):
        if execution := executions.get(reply.id):
            verdict, _, failure = execution.text.partition(": ")
            yield Verdict(reply.run, reply.id, verdict, failure or None, execution.model_id, execution.id)
        elif reply.facts.get("has_code") or extract(reply.text, tasks[reply.item].entry_point):
            yield Verdict(reply.run, reply.id, "pending")
        else:
            yield Verdict(reply.run, reply.id, "fail", NO_CODE)
