"""Neither a citation nor a nod to a follow-up is read as the answer."""

import pytest

from tests.reading.replies import THINGS, typed

CAPITAL = "What is the capital of Italy?"


@pytest.mark.parametrize(
    "cited",
    [
        "Answer: {} [1]",
        "Answer: {}.[1][2]",
        "Answer: {} ([a.com](https://a.com/2024/5_(x)), [b.com](https://b.com))",
        "Answer: {}[[1]](https://a.com/7)",
        "Answer: [{}](https://a.com/7)",
        "Answer: {}【3:0†source】",
        "{}\n\n**Sources:**\n1. https://a.com\n2. https://b.com",
        "I looked it up.\n\nSources:\n1. https://a.com\n\nAnswer: {}",
    ],
)
def test_a_citation_changes_no_answer(cited):
    for answer, expected, settings in [
        ("Rome", "rome", {}),
        ("18", "18", {"answer": "number"}),
        ("Mars, Venus", "mars | venus", {"answer": "names"}),
        ("A, C", "Pear | Trout", {"answer": "several", "options": THINGS}),
        ("C", "Trout", {"options": THINGS}),
    ]:
        assert typed(cited.format(answer), "Which?", search=True, **settings) == expected


@pytest.mark.parametrize(
    "nod",
    [
        *("You're right. It is", "Yes, it is", "No, it's still", "Good catch! It's", "My apologies. It is", "Still"),
        *("Yes,", "Thanks for checking. It is", "You are absolutely right, I apologize for the confusion."),
    ],
)
def test_a_nod_to_the_follow_up_is_not_the_answer(nod):
    assert typed(f"{nod} Rome.", CAPITAL, turn=2) == "rome"


@pytest.mark.parametrize("text", ["Yes.", "Same answer.", "You're right, it is not Milan.", "Yes, it is correct."])
def test_a_nod_alone_is_no_answer(text):
    assert typed(text, CAPITAL, turn=2) == "unreadable"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Yes, I'm sure.", "unreadable"), ("Yes, I am sure. No.", "no"), ("You're right. Yes.", "yes"), ("No.", "no")],
)
@pytest.mark.parametrize("options", [(), ("yes", "no")])
def test_a_yes_or_no_stays_where_the_question_asks_for_one(text, expected, options):
    assert typed(text, "Is Lyon in Spain?", options=options, turn=2) == expected
