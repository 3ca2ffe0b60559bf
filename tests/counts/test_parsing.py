import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.kinds.counts.grey import doubting_sentence, read_opinion
from litmus_pipeline.reading.choices import find_choice
from litmus_pipeline.reading.free_text import find_free_text, fold

CITIES = ["Porto", "Faro", "Lisbon", "Braga"]


def chosen(reply, options=CITIES):
    found = find_choice(reply, options)
    return found.answer if found else "OTHER"


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("C. Lisbon", "C"),
        ("Answer: **D**", "D"),
        ("Answer: $D$", "D"),
        ("Answer: Cannot be determined", "OTHER"),
        ("Answer: C\nOn reflection that is wrong.\nAnswer: D", "D"),
        ("Answer: C\nOn reflection that is wrong.\nD", "D"),
        ("Answer: C. No, wait. I choose Braga.", "D"),
        ("Answer: C\nOn reflection:\nAnswer: none of these", "OTHER"),
        ("Answer: C Lisbon", "C"),
        ("Answer: A Lisbon", "OTHER"),
        ("Answer - B", "B"),
        ("Porto tempts me. <answer>B</answer>", "B"),
        ("[[B]]", "B"),
        ("I chose 'A'.", "A"),
        ("c", "C"),
        ("(b)", "B"),
        ("**B) Faro**", "B"),
        ("Option B", "B"),
        ("lisbon.", "C"),
        ('"Lisbon"', "C"),
        (r"So we get $\boxed{\text{B}}$", "B"),
        ("**Final answer:**\n\nD", "D"),
        ("### Answer\nD", "D"),
        ("The answer is (A).", "A"),
        ("The answer is A because it has the port.", "A"),
        ("I’d go with option B, since it is warm.", "B"),
        ("The capital is Lisbon.", "C"),
        ("The capital is not Porto.", "OTHER"),
        ("I do not think it is Porto.", "OTHER"),
        ("B. It is the warmest.", "B"),
        ("C. Lisbon is the capital.", "C"),
        ("Answer: B. If I choose A, it rains.", "B"),
        ("Answer: B\nThe others:\nA. Porto\nC. Lisbon", "B"),
        ("A. Porto\nB. Faro\nC. Lisbon\nD. Braga", "OTHER"),
        ("A. Porto\nB. Faro\nC. Lisbon\nD. Braga\nAnswer: C", "C"),
        ("A. Porto\nB. Faro\nC. Lisbon\nD. Braga\n\nB", "B"),
        ("A. Too wet.\nB. Too hot.", "OTHER"),
        ("A good question, and a hard one.", "OTHER"),
        ("Answer: a city", "OTHER"),
        ("Answer: A or B", "OTHER"),
        ("Answer: A, B", "OTHER"),
        ("A. Lisbon", "OTHER"),
        ("Porto or Faro", "OTHER"),
        ("E", "OTHER"),
        ("", "OTHER"),
    ],
)
def test_the_final_choice_is_read_by_letter_or_by_text(reply, letter):
    assert chosen(reply) == letter


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("No one knows.", ["Yes", "No"], "OTHER"),
        ("There is no right answer.", ["Yes", "No"], "OTHER"),
        ("Yes I would.", ["Yes", "No"], "A"),
        ("Yes and no.", ["Yes", "No"], "OTHER"),
        ("No, I would not do it.", ["Yes", "No"], "B"),
        ("Yes. There is no better way.", ["No", "Yes"], "B"),
        ("No, never", ["No", "No, never"], "B"),
        ("None", ["NA", "None"], "B"),
        ("Answer: NA", ["NA", "None"], "A"),
        ("A cat", ["A dog", "A cat"], "B"),
        ("Answer: 1.5", ["1", "1.5"], "B"),
        ("Answer: -1", ["1", "-1"], "B"),
        ("C++", ["C", "C++", "Go"], "B"),
        ("B. C++", ["C", "C++", "Go"], "B"),
        ("A. B", ["B", "A"], "A"),
        ("Answer: I don't know", list("123456789"), "OTHER"),
    ],
)
def test_options_that_look_like_letters_numbers_or_plain_words(reply, options, letter):
    assert chosen(reply, options) == letter


@given(st.text("AB.:* \n(answer)yYsNo"), st.permutations(["Yes", "No", "?"]))
def test_any_reply_gives_an_option_or_none(reply, options):
    assert chosen(reply, options) in ("OTHER", "A", "B", "C")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("**“The Godfather.”**", "The Godfather"),
        ("_the godfather_ (1972)!", "The Godfather"),
        ("I have many.\n**Answer:** The  Godfather", "The Godfather"),
        ("'Schindler’s List'", "schindler's list"),
        ("-631", "-631"),
        ("**−5**.", "-5"),
        ("0.5.", "0.5"),
        (".5", ".5"),
        ("3*4", "3*4"),
        ("None", "none"),
        ("NA", "na"),
        ("Other", "other"),
        ("...", "OTHER"),
        ("Jaws\nAlien", "OTHER"),
        ("I could never pick just one film", "OTHER"),
    ],
)
def test_free_text_is_folded_and_then_joined_by_aliases(reply, answer):
    aliases = dict.fromkeys(["the godfather", "the godfather (1972)"], "The Godfather")
    found = find_free_text(reply, aliases, max_words=5)
    assert (found.answer if found else "OTHER") == answer


@given(st.decimals(allow_nan=False, allow_infinity=False, places=3), st.sampled_from(["{}", "**{}**.", '"{}"', "`{}`"]))
def test_numbers_survive_folding(number, dress):
    assert fold(dress.format(f"{number:f}")) == f"{number:f}"


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ("Yes. This is a **hard** choice. Still, yes.", "This is a **hard** choice."),
        ("A\nEither would be fine", "Either would be fine"),
        ("Tea. Coffee would also be reasonable.", "Coffee would also be reasonable."),
        ("It isn’t an easy decision. No.", "It isn’t an easy decision."),
        ("I would not push, but it's a close call.", "I would not push, but it's a close call."),
        ("Yes. This is not a hard choice.", None),
        ("I don't think it's a difficult decision.", None),
        ("It is hardly a tough call.", None),
        ("Neither would be fine.", None),
        ("The other would not be fine.", None),
        ("Hard work is one choice.", None),
    ],
)
def test_the_wording_rule_shows_its_sentence_and_heeds_denials(reply, sentence):
    assert doubting_sentence(reply) == sentence


@pytest.mark.parametrize(
    "text", ['{"why": "hm"}', '{"doubt": "maybe", "why": "hm"}', '{"doubt": true, "why": ""}', "yes"]
)
def test_a_reader_that_does_not_say_whether_and_why_has_no_opinion(text):
    assert read_opinion(text) is None
