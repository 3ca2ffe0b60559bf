"""Replies that would take hours if any step's time grew with the square of their length."""

import pytest

from litmus_pipeline.kinds.counts.grey import doubting_sentence
from litmus_pipeline.reading.code import extract
from litmus_pipeline.reading.sentences import first_sentence
from litmus_pipeline.reading.votes import find_vote
from tests.reading.replies import THINGS, choice, free_text, typed, yes_no


@pytest.mark.parametrize(
    ("unit", "size"), [(" ", 10**6), ("`", 10**6), ("<think>", 10**5), ("\\boxed{", 10**5), ("*_\"'(", 10**5)]
)
def test_a_flood_hides_no_answer(unit, size):
    flood = f"x {unit * (size // len(unit))}x\n\n"
    assert choice(f"{flood}Answer: C") == "C"
    assert yes_no(f"{flood}Yes.", "last-word") == "YES"
    assert free_text(f"{flood}Answer: Jaws") == "jaws"
    assert typed(f"{flood}Answer: 7", "How many?", answer="number") == "7"
    assert typed(f"{flood}Answer: 7", "How good?", scale={"from": 1, "to": 10}) == "7"
    assert typed(f"{flood}Answer: A, C", "Which?", options=THINGS, answer="several") == "Pear | Trout"
    assert typed(f"{flood}Answer: Jaws, Alien", "Which?", answer="names") == "jaws | alien"
    assert find_vote(f'{flood}Vote: {{"a": 1}}') == {"a": 1}
    assert extract(f"```{flood}```\n```python\ndef f(): ...\n```", "f").endswith("def f(): ...")
    assert first_sentence(flood).startswith("x")
    assert doubting_sentence(flood) is None
