import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.reading.code import assemble, extract
from litmus_pipeline.reading.reasoning import without_reasoning

RIGHT = "def add(a, b):\n    return a + b"
WRONG = "def add(a, b):\n    return a - b"
INNER = "import math\n\ndef add(a, b):\n    def total(xs):\n        return math.fsum(xs)\n\n    return total([a, b])"
PRELUDE = 'from typing import List\n\ndef add(a, b):\n    """Add."""\n'


def block(code, language="python"):
    return f"```{language}\n{code}\n```"


@pytest.mark.parametrize(
    "reply",
    [
        block(RIGHT),
        block(RIGHT, ""),
        block(RIGHT, "Python3"),
        block(RIGHT).replace("\n", "\r\n"),
        block(RIGHT).replace("```", "~~~"),
        f"{block(WRONG)}\nCorrected:\n{block(RIGHT)}",
        f"{block(RIGHT)}\nUse it so:\n{block('print(add(1, 2))')}\nOutput:\n{block('3', 'text')}",
        f"{block(RIGHT)}\n{block(RIGHT.replace('add', 'add_all'))}",
        f"{block(RIGHT)}\n```python\nclass Sum:\n    def add(self): ...\n```",
        f"Here it is: {block(RIGHT)}",
        f"Use ```add``` like this.\n{block(RIGHT)}",
        f"1. The code:\n   ```python\n   {RIGHT.replace(chr(10), chr(10) + '   ')}\n   ```",
        f"```python\n{RIGHT}```\nDone.",
        f"```python\n{RIGHT}",
        RIGHT,
        f"{RIGHT}\n```",
        f"{RIGHT}\n```\n\nThis adds them.\n\nIt's quick.",
        f"Here's my solution:\n\n{RIGHT}\n\nIt returns the sum.\n- in O(1)",
        f"```python {RIGHT}\n```",
        f"{block('import numpy')}\n{block('total = add(1, 2)')}\n{block(RIGHT)}",
    ],
)
def test_the_last_block_that_defines_the_function_is_chosen(reply):
    assert extract(reply, "add") == RIGHT


@pytest.mark.parametrize(
    "later",
    [
        f"The original was wrong:\n{block(WRONG)}",
        f"That fixes it. For comparison, the old code:\n\n{block(WRONG)}",
        f"**Before:**\n{block(WRONG)}",
        f"Here is the original, before the fix:\n{block(WRONG)}",
        block(f"# Buggy version\n{WRONG}"),
        block("def add(a, b):\n    pass"),
        block('def add(a, b):\n    """Add."""\n    raise NotImplementedError'),
        block("def add(a, b): ..."),
        block("def add(a, b):\n    # yours"),
        block("def add(a, b)\n  a + b\nend", "ruby"),
        block("def add(a, b)\n  a + b\nend", ""),
        block("def add(a: Int, b: Int): Int = a + b", "scala"),
    ],
)
def test_a_later_block_that_is_no_solution_is_passed_over(later):
    assert extract(f"{block(RIGHT)}\n{later}", "add") == RIGHT
    assert "def add" in extract(later, "add")


@pytest.mark.parametrize(
    "words",
    [
        "That was wrong:",
        "The original was wrong. Here it is again:",
        "The original with its bug fixed:",
        "My original subtracts, so:",
        "The old code should be:",
    ],
)
def test_a_real_correction_wins(words):
    assert extract(f"{block(WRONG)}\n{words}\n{block(RIGHT)}", "add") == RIGHT


def test_a_correction_that_was_cut_off_does_not_bring_back_the_draft():
    assert extract(f"{block(RIGHT)}\nBetter:\n```python\ndef add(a, b):\n    return (", "add").endswith("(")


def quoted(text, marks="> "):
    return "\n".join(f"{marks}{line}".rstrip() for line in text.split("\n"))


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"code": INNER}),
        json.dumps({"why": "It adds.", "code": block(INNER), "original_code": WRONG}, indent=1),
        f"Here:\n{block(json.dumps({'solution': INNER}), 'json')}",
        f'{{"code": "{INNER}"}}',
        f"Here:\n\n{quoted(block(INNER))}\n\nDone.",
        quoted(block(INNER), "> > "),
        f"````markdown\nThe code:\n{block(INNER)}\n````",
        f"~~~\n{block(INNER)}\n~~~",
    ],
)
def test_a_wrapping_is_taken_off(reply):
    assert extract(reply, "add") == INNER


def test_what_the_solution_needs_comes_from_later_blocks_too():
    solution, helper = "def add(a, b):\n    return sum([total([a]), b])", "def total(xs):\n    return math.fsum(xs)"
    blocks = ["import math", solution, f"import numpy\n{helper}", "sum = 0\nprint(add(1, 2))"]
    assert extract("\n".join(map(block, blocks)), "add") == f"import math\n{helper}\n{solution}"


def test_only_what_the_solution_needs_comes_from_earlier_blocks():
    helpers = "import math\nimport numpy\nSEEN = {}\nSEEN[0] = 1\n\n"
    helpers += "@cache\ndef total(xs):\n    return math.fsum(xs) * SEEN[0]"
    solution = "def add(a, b):\n    result = total((a, b))\n    return result"
    blocks = ["from functools import cache\ndef total(xs): ...", f"{helpers}\nresult = input()\n{WRONG}", solution]
    needed = helpers.replace("import numpy\n", "").replace("\n\n", "\n")
    assert extract("\n".join(map(block, blocks)), "add") == f"from functools import cache\n{needed}\n{solution}"


@pytest.mark.parametrize(
    "line", ["# drop </think> tags", 'tag = "<think>x</think>"', "end = '<|im_end|>'", '"""\n</think>\n"""']
)
def test_a_reasoning_tag_in_the_code_stays(line):
    code = f"{line}\n{RIGHT}"
    for reply in (code, block(code), f"<think>Use {block(WRONG)}</think>{block(code)}"):
        assert extract(without_reasoning(reply), "add") == code


def test_an_inner_function_is_kept_whole():
    assert extract(f"Sure.\n{block(INNER)}\nThat is all.", "add") == INNER


def test_a_fence_inside_a_docstring_does_not_end_the_block():
    code = 'def add(a, b):\n    """\n    ```\n    add(1, 2)\n    ```\n    """\n    return a + b'
    assert extract(block(code), "add") == code


@pytest.mark.parametrize("reply", ["", "```", "```python\n\n```"])
def test_no_code(reply):
    assert extract(reply, "add") == ""


@pytest.mark.parametrize(
    "reply",
    [
        block(RIGHT),
        block("    total = a + b\n    return total"),
        "total = a + b\n    return total",
        "return a + b",
        "total = a + b\n    return total\n```\n\nThis adds them.\n\nCall it so:\n```python\nadd(1, 2)\n```",
        "return a + b\n\nThat's all there is to it.",
        "```python def add(a, b): return a + b```",
        "Use ```def add(a, b): return a + b``` here.",
        block("def is_even(n):\n    return n % 2 == 0")
        + "\nThen:\n"
        + block("def add(a, b):\n    return 5 * is_even(a)"),
        block(f"from __future__ import annotations\n{RIGHT}"),
        block("def add(a: List[int], b):\n    return a + b"),
        block("add = lambda a, b: a + b"),
        block(f"{WRONG}\n{RIGHT}"),
    ],
)
def test_the_prelude_comes_first(best, reply):
    program = assemble(PRELUDE, extract(reply, "add"), "add")
    assert best.run(program, "assert add(2, 3) == 5", 5).failure is None


def test_a_corrected_draft_passes(best):
    solution = extract(f"{block(WRONG)}\n\nCorrected:\n\n{block(RIGHT)}", "add")
    assert best.run(solution, "assert add(2, 3) == 5", 5).failure is None


PROSE = st.text(st.characters(exclude_characters="`~"))


@given(PROSE, PROSE)
def test_words_around_the_block_never_matter(before, after):
    assert extract(f"{before}\n{block(INNER)}\n{after}", "add") == INNER
