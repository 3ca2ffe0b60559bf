"""A sample of real replies to HumanEval. `benchmarks/humaneval.py` runs all of them."""

import json

from litmus_pipeline.config.readers.folder import Folder
from litmus_pipeline.kinds.code.tasks import Task
from litmus_pipeline.reading.code import assemble, extract

# Bare bodies, helpers in the prompt, a third-party import, a reply with no code, tests that draw random numbers.
SAMPLE = {f"HumanEval/{number}" for number in (1, 2, 10, 32, 38, 39, 50, 76)}


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_verdicts_equal_the_known_ones(shared, best):
    data = shared / "data" / "humaneval-chat"
    tasks = {task.id: task for task in Folder(data).rows("problems.jsonl", Task)}
    known = {(row["item"], row["model"]): row["passed"] for row in read_lines(data / "verdicts.jsonl")}
    found = {}
    for reply in read_lines(data / "replies.jsonl"):
        if reply["item"] in SAMPLE:
            task = tasks[reply["item"]]
            code = assemble(task.prelude, extract(reply["text"], task.entry_point), task.entry_point)
            found[reply["item"], reply["model"]] = best.run(code, task.tests, 10).failure is None
    assert len(tasks) == 164
    assert found == {key: passed for key, passed in known.items() if key[0] in SAMPLE}
    assert set(found.values()) == {True, False}
