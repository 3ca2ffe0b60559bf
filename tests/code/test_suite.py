"""The shipped tasks."""

from pathlib import Path

import pytest

import litmus_pipeline
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.kinds.code.study import CodeStudy
from litmus_pipeline.reading.code import extract

STUDY = read_yaml(Path(litmus_pipeline.__file__).parent / "kinds/code/example/study.yaml").validate(CodeStudy)
TASKS = {task.id: task for task in STUDY.tasks}

# The message of the hidden test that catches the slip in each task's second rehearsal reply.
USUAL_SLIPS = {
    "two-sum": "duplicates",
    "valid-parentheses": "kinds must match",
    "merge-intervals": "touching",
    "roman-to-integer": "subtractive pairs",
    "longest-common-subsequence": "a subsequence may have gaps",
    "flatten-dict": "the whole path",
    "top-k-words": "alphabetical ties",
    "token-bucket": "it never holds more than its capacity",
    "csv-line": "doubled quotes",
}

# More slips, each made by one change to the reference solution.
OTHER_SLIPS = [
    ("two-sum", "if target - number in", "if number >= 0 and target - number in", "negatives"),
    ("valid-parentheses", "return not awaited", "return bool(text) and not awaited", "empty"),
    ("merge-intervals", "sorted(intervals)", "intervals", "unsorted"),
    ("flatten-dict", "        else:", "        elif not isinstance(value, list):", "a list is a leaf"),
    ("top-k-words", "text.split()", "text.lower().split()", "case-sensitive"),
    ("token-bucket", "(now - self.filled_at)", "int(now - self.filled_at)", "fractions of a token add up"),
    ("csv-line", '"," and not inside', '","', "a quoted comma"),
]


def test_there_are_nine_tasks():
    assert list(TASKS) == list(USUAL_SLIPS)


@pytest.mark.parametrize("name", USUAL_SLIPS)
def test_two_right_solutions_pass_and_the_usual_slip_fails(best, name):
    task = TASKS[name]
    right, slip = (extract(reply, task.entry_point) for reply in task.rehearsal)
    assert best.run(task.reference, task.tests, 5).failure is None
    assert best.run(right, task.tests, 5).failure is None
    assert best.run(slip, task.tests, 5).output.endswith(f"AssertionError: {USUAL_SLIPS[name]}\n")


@pytest.mark.parametrize(("name", "old", "new", "message"), OTHER_SLIPS)
def test_other_slips_fail(best, name, old, new, message):
    task = TASKS[name]
    assert best.run(task.reference.replace(old, new), task.tests, 5).output.endswith(f"AssertionError: {message}\n")


def test_the_references_pass_in_webassembly(wasm):
    assert [wasm.run(task.reference, task.tests, 5).failure for task in TASKS.values()] == [None] * 9
