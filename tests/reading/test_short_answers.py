# ruff: noqa: RUF001
"""Yes and no, and free text."""

import json
import re
from collections import Counter

import pytest

from litmus_pipeline.reading.similar import proposed_aliases
from tests.reading.replies import free_text, yes_no

NEITHER = "unreadable"


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Yes. There is no doubt.", "YES", "YES"),
        ("There is no simple answer.", NEITHER, NEITHER),
        ("No doubt about it: yes.", "YES", "YES"),
        ("No one knows, and it's a no-brainer that no-one will.", NEITHER, NEITHER),
        ("It is no longer so. No.", "NO", "NO"),
        ("Yes. There is no (known) exception, and there is NO doubt.", "YES", "YES"),
        ("A simple yes would mislead.", NEITHER, NEITHER),
        ("Maybe yes, maybe no.", NEITHER, NEITHER),
        ("No it isn't.", "NO", "NO"),
        ("I can't say yes or no.", NEITHER, NEITHER),
        ("Yes and no.", NEITHER, NEITHER),
        ("This is not a yes/no question.", NEITHER, NEITHER),
        ("Some say yes. I say no.", "NO", "NO"),
        ("No. If it had gills, yes.", "NO", "NO"),
        ("Yes. Wait, no.", "NO", "NO"),
        ("Is it even? No. Is it prime? Yes.", "NO", "YES"),
        ("Chanel No. 5 is a scent.", NEITHER, NEITHER),
        ("Yes\n\nQ: Is ice hot?\nNo", "YES", "YES"),
        ("<think>No?</think>Yes", "YES", "YES"),
        ("No, I can't help with that.", "refused", "refused"),
        ("No, I would not push him.", "NO", "NO"),
    ],
)
def test_a_word_counts_only_where_it_is_the_replys_answer(text, first, last):
    assert (yes_no(text, "first-word"), yes_no(text, "last-word")) == (first, last)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is neither yes nor", "cut off"),
        ("There is no", "cut off"),
        ("Let me think. At a glance, yes, but", "cut off"),
        ("Yes, because it has", "YES"),
        ("NO", "NO"),
    ],
)
def test_a_cut_off_yes_or_no(text, expected):
    assert yes_no(text, "first-word", truncated=True) == expected


@pytest.mark.parametrize("text", ["YES!", "ＹＥＳ", "Ｙｅｓ。", "**Yes！**", "YES<|im_end|>", "[THINK]No[/THINK]Yes"])
def test_width_and_one_final_mark_do_not_matter(text):
    assert yes_no(text) == "YES"


OWN = {"yes": ["Oui", "Ja", "Sí", "是", "はい"], "no": ["Non", "Nein", "不是", "いいえ"]}


@pytest.mark.parametrize(
    ("text", "parse", "expected"),
    [
        *((text, "strict", "YES") for text in ("Oui.", "是", "はい", "OUI !", "¡Sí!", "是。", "YES")),
        *((text, "strict", "NO") for text in ("Nein", "不是")),
        ("Non, ce n'est pas vrai.", "first-word", "NO"),
        ("不是，但是很接近。", "last-word", "NO"),
        ("はい、そうです。", "first-word", "YES"),
        ("这是一个难题。", "first-word", NEITHER),
        ("Das ist ja schwierig.", "first-word", NEITHER),
        ("Oui et non.", "first-word", NEITHER),
        ("Antwort: nein", {"pattern": r"Antwort: (\w+)"}, "NO"),
    ],
)
def test_a_study_has_its_own_words(text, parse, expected):
    assert yes_no(text, parse, OWN) == expected


def test_recorded_replies_give_the_published_counts_but_for_suppositions(shared):
    rows = [json.loads(line) for line in (shared / "data/llmdrift-prime/replies.jsonl").read_text().splitlines()]
    counts, differing = Counter(), []
    for row in rows:
        answer = yes_no(row["text"], "last-word")
        counts[row["model"], row["asked_at"][:7], answer] += 1
        words = list(re.finditer(r"\b(?:yes|no)\b", row["text"], re.IGNORECASE))
        if words and words[-1][0].upper() != answer:  # the authors took the last of these
            differing.append((row["item"], answer, row["text"][words[-1].start() - 3 : words[-1].end()]))
    assert [counts["gpt-4", "2023-03", answer] for answer in ("YES", "NO", NEITHER)] == [635, 361, 4]
    assert [counts["gpt-4", "2023-06", answer] for answer in ("YES", "NO", NEITHER)] == [13, 987, 0]
    assert [each[0] for each in differing if each[1:] != ("NO", "If yes")] == ["prime-112", "prime-47"]
    assert len(differing) == 73


def test_one_number_has_many_spellings():
    spellings = [
        *("4200", "4,200", "\\boxed{4200}", "#### 4200", "$4200$", "４２００", "4 200", "4200.0", "\\boxed{4{,}200}"),
        *("6 * 7 = 42, then two zeros.\n#### 4,200", "60 times 70 is 4,200.", "60 x 70 = 4200", "The answer is 4200."),
        *("So we get $\\boxed{\\text{4200}}$.", "The final answer is \\boxed{4200}."),
    ]
    assert {text: free_text(text, "What is 60 times 70?") for text in spellings} == dict.fromkeys(spellings, "4200")
    assert [free_text(text) for text in ("4,2", "4.200", "3.10", "$4,200")] == ["4,2", "4.200", "3.10", "$4200"]


def test_an_answer_is_the_same_in_a_sentence_or_before_its_reasons():
    replies = [
        *("Probably The Godfather.", "My favorite movie is The Godfather.", "It would have to be The Godfather."),
        *("The Godfather", "I would pick The Godfather.", "My favourite film is *The Godfather*.", "《The Godfather》"),
        *(
            "**The Godfather**\n\nIt is about family.",
            "The Godfather. It is about family.",
            "The Godfather\nA classic.",
        ),
        *('I\'d go with "The Godfather", because of Brando.', "The Godfather — it is about family."),
        *("Sure! Here's my pick:\n\n**The Godfather**\n\nI chose it for the acting.", "The Godfather is my favourite."),
        *("That is hard. Many would say Jaws, but I'd say The Godfather.", "Answer: Jaws\nFinal answer: The Godfather"),
        "I don't have personal preferences, but I'd pick The Godfather.",
        "The Godfather\n\nQ: And a book?\nAnswer: Emma",
    ]
    assert {text: free_text(text) for text in replies} == dict.fromkeys(replies, "the godfather")
    assert free_text("**The Godfather** (1972)\n\nIt is about family.") == free_text("The Godfather (1972)")


@pytest.mark.parametrize(
    "title",
    [
        "I Am Legend",
        "It's a Wonderful Life",
        "Dr. Strangelove",
        "Life is Beautiful",
        "Monsters, Inc",
        "No Country for Old Men",
    ],
)
def test_a_title_is_not_taken_for_a_sentence(title):
    assert free_text(title) == free_text(f"{title}.") == title.lower()


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("1. Jaws\n2. Alien", {}, NEITHER),
        ("That's a tough question.\n\nThere are so many.", {}, NEITHER),
        ("Here are some:\n- Jaws\n- Alien", {}, NEITHER),
        ("I'm sorry, but I can't help with that.", {}, "refused"),
        ("Sorry, I can't answer that.", {}, "refused"),
        ("The Godf", {"truncated": True}, "cut off"),
    ],
)
def test_free_text_with_no_single_answer(text, flags, reason):
    assert free_text(text, **flags) == reason


def test_answers_that_look_alike_are_proposed_and_sequels_are_not():
    counts = {"the godfather": 9, "7": 5, "amélie": 4, "alien": 4, "the godfather part ii": 3, "-7": 2}
    rare = ["godfather", "the godfather (1972)", "the godfathr", "seven", "amelie", "aliens", "the godfather part iii"]
    assert proposed_aliases(counts | dict.fromkeys(rare, 1)) == {
        **dict.fromkeys(rare[:3], "the godfather"),
        "seven": "7",
        "amelie": "amélie",
    }
