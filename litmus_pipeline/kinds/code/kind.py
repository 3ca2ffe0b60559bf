"""The code kind: what is asked, how it is read, and the facts that dbt counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct, structs

from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, BadSetting
from litmus_pipeline.kinds.base import History, Kind, Program, Recount
from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.kinds.code.tasks import Task
from litmus_pipeline.kinds.code.verdicts import VendorRow, Verdict, executions_of, replies_of, verdicts
from litmus_pipeline.kinds.code.withheld import CodeWithheldFields
from litmus_pipeline.kinds.measures import Measure, measured
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.code import assemble, defines, extract
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Call, Slot

if TYPE_CHECKING:
    from pandas import DataFrame


class Code(Kind[CodeStudy]):
    study_type = CodeStudy
    tagline = "Programs run against tests"
    withheld_fields = CodeWithheldFields
    facts: ClassVar[Mapping[str, type[Struct]]] = {"code_verdicts": Verdict, "code_reported": VendorRow}

    def check(self, study: CodeStudy) -> None:
        for index, task in enumerate(study.tasks):
            if not task.tests.strip():
                message = f"task {task.id!r} has no tests. Add `tests`: Python that raises if a solution is wrong."
                raise BadInput(message, task.where) if task.where else BadSetting(message, "tasks", index)
        for index, figure in enumerate(study.vendor_reported):
            if figure.model not in study.models:
                message = f"{figure.model!r} is not a model of this study. {choices(figure.model, study.models)}"
                raise BadSetting(message, "vendor_reported", index, "model")

    def plan(self, study: CodeStudy, run: Run, history: History[CodeStudy]) -> Iterable[Ask]:
        for task in study.tasks:
            if not task.retired:
                prompt, rehearsal = study.prompt(task), task.rehearsal or _rehearsal(task)
                for model in study.models:
                    for repeat in range(study.repeats):
                        yield study.ask(run, task.id, model, prompt, repeat=repeat, rehearsal=rehearsal)

    def parse(self, study: CodeStudy, call: Call) -> str | None:
        """An execution's verdict; for a reply, CODE if it defines what was asked for."""
        if call.role == "execution":
            return call.text
        entry_point = study.entry_points[call.item]
        return "CODE" if defines(extract(call.text, entry_point), entry_point) else OTHER

    def programs(self, study: CodeStudy, run: Run, calls: Sequence[Call]) -> Iterable[Program]:
        tasks = {task.id: task for task in study.tasks}
        ran = executions_of(study, calls)
        for reply in replies_of(calls):
            task = tasks[reply.item]
            if solution := extract(reply.text, task.entry_point):
                slot = structs.replace(reply.slot, role="execution", condition=study.trial(task), about=reply.id)
                program = _program(study, task, slot, solution)
                if last := ran.get(reply.id):
                    # New rules for reading may choose other code from the reply, and that needs a slot of its own.
                    digest = sha256(program.code.encode())
                    condition = last.condition if last.code_sha256 in ("", digest) else f"{slot.condition}-{digest[:8]}"
                    program = replace(program, slot=structs.replace(slot, condition=condition))
                yield program

    def references(self, study: CodeStudy) -> Iterable[Program]:
        for task in study.tasks:
            if not task.retired:
                slot = Slot(study.name, "", "execution", task.id, "", "")
                if task.reference:
                    yield _program(study, task, slot, task.reference)
                # Tests that pass with nothing solved, such as a function that is never called, would pass every model.
                yield _program(study, task, slot, task.buggy, must_pass=False)

    def measures(self, study: CodeStudy) -> list[Measure]:
        return [Measure("passed", "pass rate", ranked=True)]

    def score(self, study: CodeStudy, run: Run, calls: Sequence[Call]) -> Iterable[Struct]:
        for reply, found in zip(replies_of(calls), verdicts(study, calls), strict=True):
            yield found
            yield from measured(reply, {"passed": None if found.verdict == "pending" else found.verdict == "pass"})

    def rules(self, study: CodeStudy) -> object:
        return {task.id: study.trial(task) for task in study.tasks}

    def summarise(self, study: CodeStudy, history: History[CodeStudy]) -> Iterable[Struct]:
        return (VendorRow(index, **dict(figure)) for index, figure in enumerate(study.vendor_reported))

    def recount(self, study: CodeStudy, calls: "DataFrame", facts: Mapping[str, "DataFrame"]) -> Iterable[Recount]:
        keys = ["edition", "model", "route"]
        asks = calls[(calls["role"] == "answer") & ~calls["replaced"]]
        verdict = asks["id"].map(facts["code_verdicts"].set_index("call")["verdict"])
        board = (
            asks.assign(
                solved=asks["item"].where(verdict == "pass"),
                judged=asks["item"].where(verdict.isin(["pass", "fail"])),
                waiting=verdict == "pending",
                failed=asks["outcome"] == "error",
            )
            .groupby(keys, as_index=False)
            .agg(
                passed=("solved", "nunique"),
                tasks=("judged", "nunique"),
                solutions_passed=("solved", "count"),
                solutions=("judged", "count"),
                pending=("waiting", "sum"),
                errors=("failed", "sum"),
            )
        )
        return [Recount("board", keys, board)]


def _program(study: CodeStudy, task: Task, slot: Slot, solution: str, *, must_pass: bool = True) -> Program:
    code = assemble(task.prelude, solution, task.entry_point)
    return Program(slot, code, task.tests, study.cpu_s, study.sandbox, must_pass)


def _rehearsal(task: Task) -> list[str]:
    """Simulated replies are published, so they are made without the reference solution."""
    return [
        f"```python\n{task.buggy or f'def {task.entry_point}(*args): ...'}\n```",
        f"```python\ndef {task.entry_point}(*args):\n    raise NotImplementedError\n```",
        "I am not sure how to solve this.",
    ]


KIND = Code()
