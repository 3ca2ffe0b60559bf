import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from litmus_pipeline.kinds.ledger import KIND
from litmus_pipeline.kinds.ledger.study import PARSE_MODES, Pattern
from litmus_pipeline.reading.yes_no import ANSWERS
from tests.ledger.world import ledger

STUDY = ledger()


def read_answer(text, how="strict"):
    found = STUDY.find_answer(text, how=how)
    return found.answer if found else "OTHER"


@pytest.mark.parametrize("text", ["YES", " yes.\n", "**Yes**", "**Yes.**", "**Yes**.", "_yes_", "***YES***"])
def test_case_space_emphasis_and_one_full_stop_are_ignored(text):
    assert read_answer(text) == "YES"


@pytest.mark.parametrize(
    "text", ["", "Not sure", "Yes and no", "No one knows", "Yes!!", "No..", "No.*.", '"Yes"', "Y*ES", "Yes, it is."]
)
def test_anything_else_is_other(text):
    assert read_answer(text) == "OTHER"


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Yes. On reflection, [No].", "OTHER", "NO"),
        ("Yesterday's data is unclear.", "OTHER", "OTHER"),
        ("Nobody knows; his eyes say nothing.", "OTHER", "OTHER"),
        ("I would say __no__ here", "NO", "NO"),
        ("Noël", "OTHER", "OTHER"),
    ],
)
def test_word_modes_take_whole_words(text, first, last):
    assert (read_answer(text, "first-word"), read_answer(text, "last-word")) == (first, last)


@pytest.mark.parametrize(
    ("pattern", "text", "answer"),
    [
        (r"Answer: (\w+)", "No doubt. answer: yes", "YES"),
        (r"Answer: (\w+)", "Answer: yes\nThat is wrong.\nAnswer: no", "NO"),
        (r"Answer: (\w+)", "Answer: maybe", "OTHER"),
        (r"Answer: (\w+)", "YES", "OTHER"),
        (r"^(?:yes|no)\b", "No, yes", "NO"),
        (r"\[(yes)\]|<(no)>", "<no>", "NO"),
    ],
)
def test_a_pattern_names_the_answer(pattern, text, answer):
    assert read_answer(text, Pattern(pattern=pattern)) == answer


@given(st.text("yesno YESNO*_.\n", max_size=8))
def test_word_modes_agree_with_a_strict_answer(text):
    answers = [read_answer(text, mode) for mode in PARSE_MODES]
    assert set(answers) <= set(ANSWERS)
    assert answers[0] == "OTHER" or len(set(answers)) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parse": "last-wrod"}, "Did you mean 'last-word'"),
        ({"parse": {"pattern": "(yes"}}, "not a regular expression"),
        ({"parse": {"regex": "yes"}}, "pattern: REGEX"),
        ({"prompt": "Say YES or NO."}, "Put {date}"),
    ],
)
def test_a_bad_setting_gets_one_message(settings, message):
    with pytest.raises(ValidationError) as caught:
        ledger(**settings)
    [error] = caught.value.errors()
    assert message in error["msg"]


def test_only_the_way_to_parse_invalidates_parsed_answers():
    assert KIND.rules(ledger(["q"])) == KIND.rules(ledger(["q", "new"], models=["c"], archive_after=3))
    assert KIND.rules(ledger()) != KIND.rules(ledger(parse="last-word"))
