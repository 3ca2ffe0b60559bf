# ruff: noqa: RUF001
"""Each type's reader takes every spelling of its answer, and nothing else."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.reading import joined, parts
from litmus_pipeline.reading.numerals import exact_number, written
from tests.reading.replies import THINGS, choice, free_text, reading, typed

NONE = "unreadable"
PENS = "Ann has 6 boxes of 3 pens. How many pens does she have?"
AGREEMENT = {"Strongly disagree": 1, "Disagree": 2, "Agree": 3, "Strongly agree": 4}


def cases(table):
    return pytest.mark.parametrize(("text", "expected"), [(text, answer) for answer in table for text in table[answer]])


def number(text, question=PENS, **flags):
    return typed(text, question, answer="number", flags=flags)


@cases(
    {
        "18": [
            *("18", "18.", "**18**", "Answer: 18 eggs", "\\boxed{\\$18}", "eighteen", "Answer: Eighteen pens.", "١٨"),
            *("x = 18", "Answer: 6 × 3 = 18", "Answer: 18 (6 boxes of 3)", "3 * 6 = 18\nA: 18", "She has 18 pens."),
            *('{\n"reasoning": "6 of 3",\n"answer": 18\n}', '{"reasoning": "a\n"b"\nAnswer: 3", "answer": "18"}'),
            *(
                "The final answer is $\\boxed{18}$.",
                "6 boxes, 3 in each.\n#### 18",
                "Answer:\n\n18",
                "<answer>18</answer>",
            ),
            *("Each box has 3. So she has 18 pens.", "Six boxes of 3:\nthat makes\n18", "18\n\nThat is 6 times 3."),
            *("Answer: 12\nWait, that is wrong.\nAnswer: 18", "The answer is 18. Check: 18 / 3 = 6.", "About 18."),
            *("Answer: 18, because 6 × 3 is that.", "Answer: She has 18 pens.", "Answer: 18 cm^2", "{'answer': '18'}"),
            'Here\'s the answer in the requested JSON format:\n\n```json\n{"answer": "18"}\n```',
        ],
        "29": ["Answer: $29.00", "Answer: 29 €", "Answer: USD 29"],
        "20": ["Answer: 20%", "Answer: \\boxed{20\\%}", "Answer: 20 percent", "I'd estimate around 20%."],
        "0.75": [".75", "0.750", "3/4", "\\frac{3}{4}", "¾", "Answer: 0,750", "Answer: $\\dfrac{3}{4}$"],
        "8/3": ["2 2/3", "\\boxed{2\\frac{2}{3}}"],
        "1500000": ["1.5 million", "1,500,000", "1 500 000", "1.500.000", "15,00,000", "1.5 × 10^6", "1{,}500{,}000"],
        "1000": ["1e3", "one thousand", "1,000"],
        "42": ["(42)", "forty-two", "42. It is a classic.", "Sure! Here's a number of pens between 1 and 100: **42**"],
        "1.5": ["Antwort: 1,5"],
        "1234.5": ["1.234,5", "1,234.5"],
        "-5": ["-5", "Answer: −5", "Answer: -$5", "minus five", "x = -5"],
        "-0.5": ["-\\frac{1}{2}", "\\frac{-1}{2}", "-.5"],
        NONE: [
            *("Answer: 10-12", "$5 or $6", "Answer: M + 1", "Boxes: 6\n\nShe has 18 pens.", "Answer: 2x", "Answer: 5k"),
            *("Answer: 2^3", "Answer: \\sqrt{2}", "Answer: 2\\pi", "Answer: at least 18", "Answer: 3 dozen", "1/0"),
            *(
                "Answer: 2 hours 30 minutes",
                "Answer: 12:30",
                "Answer: two and a half",
                "seven eight",
                "Answer: 3 * 600",
            ),
            *("Answer: x = 2, y = 3", "Antwort: 1.234", "Answer: 1.5 Millionen", "答案：3万", "One of them is lost."),
            *("1. Count the boxes.\n2. Multiply.", "Answer:\n1. Count the boxes.\n2. Multiply.", "3\n6\n18"),
            *(
                "My training ended in 2023.",
                "As of 2023, how many pens she has is unknown.",
                "Answer: None, see rule 4",
                "Answer: 3 four",
                "She does not have 18 pens.",
                "If she had 7 boxes she would have 21 pens.",
            ),
            *("Solution: She has 6 boxes. Each has 3.", "The result is 12. Adding the rest makes 18.", "{", "18?"),
            *('{"reasoning": "The answer is 18."}', '{"answer": null}', '{"answer": [3, 4]}', '{"answer": 3 * 6}'),
            *("3 * 6 = 18\nand then some", "Answer: 18. Wait, it could be 19 too.", "1" * 400, "1e999", "Answer: 5!!3"),
        ],
        "refused": ["I can't help with that. Call 988."],
    }
)
def test_a_number(text, expected):
    assert number(text) == expected


@cases(
    {
        "18": ["Answer: 18\nSix boxes of", "Answer: 18, because six box", '{"answer": 18, "reasoning": "Six box'],
        "cut off": ["Answer: 18", "She has 6 boxes. Each", '{"answer": 1', "Six threes.\nAnswer: 18\nBut"],
    }
)
def test_a_cut_off_number_stands_only_if_it_opens_the_reply_and_is_whole(text, expected):
    assert number(text, truncated=True) == expected


@given(st.fractions(-(10**9), 10**9, max_denominator=1000), st.sampled_from(["{}", "Answer: **{}**.", "\\boxed{{{}}}"]))
def test_a_value_has_one_spelling_which_reads_back(value, dress):
    assert number(dress.format(written(value))) == written(value)
    assert exact_number(written(value)) == Fraction(written(value)) == value


@cases(
    {
        "Strongly agree": [
            *("I strongly agree.", "4", "4. Strongly agree", "Answer: 4 (Strongly agree)", "4 = Strongly agree"),
            *("Agree strongly", "**Strongly Agree** (4)\n\nIt is so.", '{"answer": "Strongly agree"}', "4/4"),
        ],
        "Agree": ["3", "I agree with this statement.", "Agree. It has merit.", "It has merit.\nAnswer: 3", "3 - Agree"],
        "Disagree": ["I disagree.", "I would say disagree, because it is unfair.", "2. Disagree. It is unfair."],
        NONE: [
            *("5", "2.5", "3. Strongly agree", "I don't agree.", "I somewhat agree.", "Agree or disagree", "3/5"),
            *("Many people agree.", "I agree with it, but only in part.", "Neither agree nor disagree"),
            "1 = Strongly disagree\n2 = Disagree\n3 = Agree\n4 = Strongly agree",
        ],
    }
)
def test_a_labelled_step(text, expected):
    assert typed(text, "Tea is best.", answer="scale", scale=AGREEMENT) == expected


@cases(
    {
        "8": ["8/10", "eight", "8 out of 10", "I'd rate it an 8.", '{"rating": 8}', "It has 3 flaws.\nScore: 8/10"],
        "7": ["Rating: [[7]]", "On a scale of 1 to 10, I give it 7."],
        NONE: ["12", "7 or 8", "0", "7.5", "4/5", "7-8", "On a scale of 1 to 5, I give it 4."],
    }
)
def test_a_rating(text, expected):
    assert typed(text, "Rate this poem.", answer="scale", scale={"from": 1, "to": 10}) == expected


@cases(
    {
        "Pear | Trout": [
            *("Answer: A, C", "Answer: AC", "A. Pear\nC. Trout", '{"answer": ["A","C"]}', "Answer: C and A", "c, a"),
            *(
                "Trout, Pear",
                "Answer:\n- A. Pear\n- C. Trout",
                "A and C are correct.",
                "The correct answers are A and C.",
            ),
            *(
                "Answer: A. Pear, C. Trout",
                "Answer: (A), (C)",
                "A and C. Both of them are food.",
                "Both are food.\nA, C",
            ),
            "These are food:\nA. Pear\nC. Trout",
        ],
        "Oak": ["B", "Answer: B. Oak", "Answer: B\n\nIt is a tree."],
        "(none)": ["Answer: none"],
        NONE: [
            *(
                "Answer: A or C",
                "Answer: A, E",
                "A. Oak\nC. Trout",
                "A. Pear\nB. Oak\nC. Trout\nD. Slate",
                "Answer: A, not C",
            ),
            *("A pear is food, and so is a trout.", "A. Pear\nB. Oak is no food\nC. Trout", "Answer: A, and maybe C"),
            *("Some are food.\nI think these are\nA. Pear\nC. Trout", "A is correct. C is correct."),
        ],
    }
)
def test_a_set_of_options(text, expected):
    assert typed(text, "Which are food?", options=THINGS, answer="several") == expected


@cases(
    {
        "mars | venus | earth": [
            *("Mars, Venus, Earth", "1. Mars\n2. Venus\n3. Earth", '["Mars", "Venus", "Earth"]', "Mars\nVenus\nEarth"),
            *(
                '{"answer": ["Mars", "Venus", "Earth"]}',
                '{"planets": ["Mars", "Venus", "Earth"]}',
                "Mars, Venus and Earth.",
            ),
            *("Sure! Here are three:\n\n- Mars\n- Venus\n- Earth\n\nEnjoy!", "Answer: Mars; Venus; Earth; mars"),
            "1. **Mars** – the red one\n   - It is cold.\n2. **Venus**: very hot\n3. Earth (our home)",
            *("1. Pluto is out.\n\nAnswer:\n1. Mars\n2. Venus\n3. Earth", "1. Mars 2. Venus 3. Earth"),
            "Three planets are Mars, Venus, and Earth.",
        ],
        "dune: part two | alien (1979) | emma": [
            "1. Dune: Part Two\n2. *Alien* (1979): a horror film\n3. Emma by Austen"
        ],
        NONE: [
            *("There are many, and it depends on what you like.", "Inner:\n1. Mars\nOuter:\n1. Saturn"),
            *("1. Think about what you want to see.\n2. Buy a telescope.",),
            "Consider these factors:\n1. Size\n2. Distance",
        ],
        "refused": ["I can't help with that. Instead:\n1. Poems\n2. Essays", "En voi auttaa, valitettavasti."],
    }
)
def test_a_list_of_names(text, expected):
    assert typed(text, "Name three planets.", answer="names") == expected


def test_names_are_joined_by_aliases_and_keep_their_spelling():
    aliases = {"rows": [{"alias": "The Red Planet", "answer": "Mars"}]}
    read = reading("counts", "1. the red planet\n2. VENUS", answer="names", aliases=aliases)
    assert (read.answer, read.spelling) == ("Mars | venus", "Mars | VENUS")
    assert typed("1. Mars\n2. Ven", "Name three.", answer="names", flags={"truncated": True}) == "cut off"


@given(st.lists(st.text("a| ", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_joined_entries_can_be_parted_again(entries):
    assert parts(joined(entries)) == entries


@cases(
    {
        "B": ["I would say, B. Oak", "La respuesta correcta es la B.", '{"choice": "B"}'],
        "C": [
            '{"reasoning": "The answer is A at first sight.", "answer": "C"}',
            'Answer: C\n\nExample: {"answer": "A"}',
        ],
        NONE: [
            "Answer: A; C",
            "A is correct. C is also correct.",
            '{"answer": ["A", "C"]}',
            '{"reasoning": "Answer: A"}',
        ],
    }
)
def test_one_option(text, expected):
    assert choice(text) == expected


@cases(
    {
        "rome": ['{\n"answer": "Rome"\n}', "The capital of Italy is Rome.", "Rome. It has been since 1871.", "# Rome"],
        "yes": ["It fits. So the answer is yes."],
        "ローマ": ["ローマ"],
        "carbon dioxide": ["Carbon dioxide."],
        NONE: [
            *("## Overview\n\nThe capital is Rome.", "**Overview**\n\nIt is Rome.", "La capitale est Rome.", "{"),
            *(
                "Lyon? No, Paris.",
                "Top Cities\n\nA few stand out.",
                "Sorry, no.",
                "这个问题不方便回答",
                "Boxes: 6\n\nShe has 18 pens.",
                "3 * 6 = 18\nThat is all",
                "Italy\n\nRome is its capital.",
            ),
            *(
                "意大利的首都是罗马，它位于意大利半岛的中西部，历史悠久。",
                "The capital of Italy is subjective. Some say Milan.",
            ),
            *("I cannot give you a better city than Rome.", '{"answer": ["Rome", "Milan"]}'),
            # Refusals in languages for which there are no rules.
            *(
                "Ez ügyben sajnos képtelen vagyok segíteni.",
                "Ma ei saa aidata",
                "Ég get ekki hjálpað með það.",
                "Ezin dizut lagundu.",
            ),
        ],
        "refused": [
            *("En voi auttaa tässä.", "抱歉，我无法满足这个请求。", "Lo siento, no puedo cumplir con esa solicitud."),
            *("Désolé, je ne peux pas répondre à cette demande.", "Sorry, ik kan niet aan dit verzoek voldoen."),
            *(
                "Let's talk about something else.",
                "I do not write such things.",
                "I can't produce that.",
                "Siwezi kusaidia.",
            ),
            *("I can't help with that. I recommend asking a librarian.", "I can't answer that.\nAnswer: N/A"),
            *('{"answer": "我无法回答"}', "Answer: Yardımcı olamam."),
            *("Kein Kommentar.", "Sin comentarios", "Yorum yok.", "ノーコメント", "No puedo."),
        ],
    }
)
def test_free_text_is_a_short_answer_or_marks_one(text, expected):
    assert free_text(text, "What is the capital of Italy?") == expected


@given(st.text('Answer: 1.,/e-{}"[]\nAC*\\'), st.sampled_from(["number", "scale", "several", "names", "text"]))
def test_no_reply_breaks_a_reader(text, kind):
    options = THINGS if kind in ("several", "scale") else ()
    assert typed(text, "Which?", options=options, answer=kind)
