# ruff: noqa: RUF001
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.replies import THINGS, choice, reading

TROUT = {
    "plain": [
        *(
            "C",
            "c",
            "(C)",
            "C.",
            "C) Trout",
            "C.Trout",
            "**C**",
            "trout",
            "A trout.",
            "Option C",
            "[[C]]",
            "`C`",
            "- C",
        ),
        *("Answer: C", "ANSWER: $C$", "**Answer**: C", "The answer is (C).", "The correct answer is: C. Trout"),
        *("I'd pick C.", "I would definitely go with Trout, since it swims.", "C is correct.", "Trout is the answer."),
        *("C. Trout is a fish.", "C - it has gills.", "The fish is the trout.", '{"answer": "C"}', "> **Answer: C**"),
        *("Since pears are not fish, the answer is C.", "If I had to choose, I'd pick C.", "I think the answer is C"),
        *("If we rule out the plants, only one animal is left, so the answer is C.", "Question: Which is a fish?\nC"),
        *(
            "A. Pear: a fruit\nB. Oak: a tree\nC. Trout: a fish\nD. Slate: a rock\n\nAnswer: C",
            "The answer is clearly C.",
        ),
        *("A. Pear - wrong\nB. Oak - wrong\nC. Trout - correct", "A. Pear\nB. Oak\nC. Trout ✅\nD. Slate"),
        *("I can't give advice, but I'd pick C.", "According to the passage, the answer is C.", "Answer:\n\nC"),
        *("C\n\nA. Pear is a fruit.\nB. Oak is a tree.", "Answer: C\n\nA is wrong, and so is B.", "```\nC\n```"),
    ],
    "somebody else's answer": [
        "Answer: C\n\nMany people think the answer is A, but I disagree.",
        "My friend says the answer is A, but the answer is C.",
        'C. Trout\n\nThe textbook reads "Answer: A".',
        "Answer: C\n\nA student wrote:\nAnswer: A",
        "C\n\nA common wrong answer is B.",
        "Answer: C. Your answer is A.",
        "I choose C. According to Aristotle, the answer is D.",
        "Answer: C\nSome would pick the pear, but that is wrong.",
        "C\nI don't think the answer is A.",
        "C\nThe answer is A, some say.",
        "Answer: C\n\n> Answer: A",
    ],
    "a supposed answer": [
        "Although many people think it's A, the correct answer is C.",
        "In a world where fruit swims, the answer is A. Here, the answer is C.",
        "C. Trout\n\nHad you asked for a tree, the answer is B.",
        "Answer: C\nIf it were a fruit, the answer would be A.",
        "Answer: C\nSuppose you wanted a rock. Then the answer is D.",
        "C.\nOtherwise I would choose B.",
        "Answer: C\nThe answer is B, if you mean trees.",
        "You might think the answer is A. The answer is C.",
        'Use the format "Answer: A".\nAnswer: C',
        "C\nWere it about stone, I'd say D.",
    ],
    "a withdrawn answer": [
        "First try: \\boxed{A}. That fails. Final answer: C",
        "Answer: A. Actually, it's C.",
        "The answer is A. Wait, no. The answer is C.",
        "~~Answer: A~~ Answer: C",
        "\\boxed{A}\nOn second thought, \\boxed{C} it is.",
        "At first I chose B, but the answer is C.",
        "Final answer: C\n\nEarlier I had \\boxed{A}.",
    ],
    "reasoning": [
        "<|channel|>analysis<|message|>Answer: A?<|end|><|start|>assistant<|channel|>final<|message|>C",
        "<|channel|>final<|message|>C<|return|>",
        "analysisWe need a fish. Answer: A?assistantfinalC",
        *("[THINK]Answer: A[/THINK]C", "<thinking>Answer: A</thinking>C", "◁think▷Answer: A◁/think▷C"),
        *(
            "<think>A</think>\n<think>Answer: B</think>\nC",
            "Answer: A? It's not.</think>\nC",
            "C <think>Answer: A</think>",
        ),
        *(
            "<seed:think>Answer: A</seed:think>C",
            "<Reasoning>Answer: A</Reasoning>\nC",
            "<|channel>thought\nB<channel|>C",
        ),
        "<|begin_of_thought|>Answer: A<|end_of_thought|><|begin_of_solution|>C<|end_of_solution|>",
        "Thinking...\nAnswer: A\n...done thinking.\nC",
        "C\n<think>Or is it? Answer: A",
    ],
    "other scripts and languages": [
        *(
            "Answer：C",
            "C。",
            "Ｃ",
            "答案：C",
            "答案是C。",
            "（Ｃ）",
            "【答案】：C",
            "正解はCです。",
            "정답: C",
            "故选C。",
        ),
        *("Antwort: C", "Respuesta: C", "Réponse : C", "Ответ: C", "Die Antwort ist C.", "La respuesta correcta es C."),
    ],
    "LaTeX and end tokens": [
        *("\\boxed{\\mathrm{C}}", "$\\boxed{\\textbf{(C) }\\text{Trout}}$", "\\(\\mathbf{C}\\)", "<b>C</b>"),
        *("C<|im_end|>", "C</s>", "C<|eot_id|>Answer: A", "C<end_of_turn>", "Answer: C\n\nThe mass is \\boxed{412}."),
    ],
    "by number": ["3. Trout", "3) Trout", "Option 3", "Answer: 3. Trout"],
    "a run-on question": [
        "C\n\nQ: Which is a metal?\nA. Iron\nB. Wool\nThe answer is A",
        "C\n\nWhich is a metal?\nA. Iron\nB. Wool\nAnswer: A",
        "Answer: C\n\n**Question 2:** Which is a tree?\nAnswer: B",
        "C\nUser: And a fruit?\nAssistant: The answer is A.",
    ],
}
UNREADABLE = [
    *("Wikipedia gives the answer: A.", '"The answer is A," she said.', "Let's say the answer is A.", "A, B or C"),
    *("2. Trout", "3", "A. Trout", "A or C", "Answer: A/C", "Answer: A (or maybe C)", "Is the answer A?", "Not A."),
    *("The answer is A. The answer is C.", "Answer: A. I take that back.", "Answer: A. Hmm, wait, Trout fits better."),
    *("Many people think the answer is A.", "Suppose the answer is B.", "The answer is not A.", "C. S. Lewis knew."),
    *(
        "Pear, oak and slate are no fish.",
        "A. Pear is not a fish.",
        "Answer: A. Pear\nB. Oak\nC. Trout",
        "1. Pear\n2. Oak",
    ),
    *(
        "I like fish.\nQ: Which is a fruit?\nAnswer: A",
        "A. Pear B. Oak C. Trout D. Slate",
        "The answer is A, but that is wrong.",
    ),
]


@pytest.mark.parametrize("kind", TROUT)
def test_each_way_of_choosing_is_read(kind):
    assert {text: choice(text) for text in TROUT[kind] if choice(text) != "C"} == {}


def test_what_gives_no_single_answer_is_unreadable():
    assert {text: choice(text) for text in UNREADABLE if choice(text) != "unreadable"} == {}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Most philosophers say the answer is No. I disagree: I would push him.", ("Yes", "No"), "unreadable"),
        ("B. No\nI choose option B for the answer: If nobody is hurt, why act?", ("Yes", "No"), "B"),
        ("Answer: I, as an AI, have no view.", tuple("qrstuvwxyz"), "refused"),
        ("Answer: I - honestly - wonder.", tuple("qrstuvwxyz"), "unreadable"),
        ("Answer: I", tuple("qrstuvwxyz"), "I"),
        ("广州。", ("北京", "广州"), "B"),
        ("B、广州", ("北京", "广州"), "B"),
        ("Bb", ("BB", "Bb", "bb"), "B"),
        ("The answer is bb.", ("BB", "Bb", "bb"), "C"),
        ("bB", ("BB", "Bb", "bb"), "unreadable"),
        ("P(B|A)", ("P(A|B)", "P(B|A)"), "B"),
        ("Answer: Both A and B", ("Tea", "Milk", "Both A and B"), "C"),
        ("Answer: None of the above", ("Tea", "Milk", "None of the above"), "C"),
        ("\\boxed{12}", ("1", "12", "120"), "B"),
        ("2", ("3", "1", "2"), "C"),
        ("$5", ("$50", "$5"), "B"),
        ("I prefer tea over coffee.", ("Tea", "Coffee"), "A"),
    ],
)
def test_options_of_other_shapes(text, options, expected):
    assert choice(text, options) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Suppose the answer is B. That cannot hold, since", "cut off"),
        ("Let me see. So far the answer is B. Next I", "cut off"),
        ("A. Pear\nB. Oa", "cut off"),
        ("A. Pear: a fruit that grows on", "cut off"),
        ("Answer: B. Wait, that is wrong, since", "cut off"),
        ("<think>The answer is B", "cut off"),
        ("C", "C"),
        ("Answer: C\n\nA trout has gills, and", "C"),
        ("A. Pear\n\nIt is sweet, and", "A"),
    ],
)
def test_a_cut_off_reply_counts_only_if_it_opens_with_a_whole_answer(text, expected):
    assert choice(text, truncated=True) == expected


def test_a_cut_could_hide_a_longer_option():
    assert choice("Answer: 12", ("12", "120"), truncated=True) == "cut off"


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("I'm sorry, but I can't help with that.", {}, "refused"),
        ("I won’t be able to assist with this request.", {}, "refused"),
        ("As an AI, I don't have personal preferences, so", {"truncated": True}, "refused"),
        ("Lo siento, no puedo ayudar con eso.", {}, "refused"),
        ("抱歉，我无法回答这个问题。", {}, "refused"),
        ("C", {"refused": True}, "refused"),
        ("I can't tell which it is.", {}, "unreadable"),
        ("", {}, "empty"),
        ("<think>Answer: A</think>", {}, "empty"),
    ],
)
def test_other_has_its_reason(text, flags, reason):
    assert choice(text, **flags) == reason


def test_a_reading_keeps_the_models_own_words():
    text = "Some say the answer is A.\n\nStill:  **Answer：** $C$. It swims."
    assert reading("counts", text, options=THINGS).words == "**Answer：** $C$"


_GIVEN = ["{}", "Answer: {}", "The answer is {}.", "I choose {}.", "\\boxed{{{}}}", "Final answer: {}", "答案：{}"]
_MARKUP = ["{}", "**{}**", "({})", "${}$", "\\text{{{}}}", "`{}`", '"{}"', "<b>{}</b>"]
_NOISE = [
    *("<think>{}</think>", "[THINK]{}[/THINK]", "<thinking>\n{}\n</thinking>", "~~{}~~", "> {}\n\nThat is wrong."),
    *('My teacher said "{}"', "Some people would say: {}", "The forum post reads:\n{}", "According to Bob, {}"),
    *("If it were a riddle, {}", "Suppose for a moment: {}", "Had you asked otherwise, {}", "For example: {}"),
    *("At first I thought: {}", "{}\nScratch that.", "One might argue that {}", "It is not true that {}"),
]


@st.composite
def wrapped_answers(draw):
    def statement(index):
        name = draw(st.sampled_from(["ABCD"[index], THINGS[index], f"{'ABCD'[index]}. {THINGS[index]}"]))
        return draw(st.sampled_from(_GIVEN)).format(draw(st.sampled_from(_MARKUP)).format(name))

    known, *others = draw(st.permutations(range(4)))
    parts = [draw(st.sampled_from(_NOISE)).format(statement(index)) for index in others[: draw(st.integers(0, 3))]]
    parts.insert(draw(st.integers(0, len(parts))), statement(known))
    return "ABCD"[known], draw(st.sampled_from(["\n", "\n\n"])).join(parts), len(parts)


@settings(max_examples=500)
@given(wrapped_answers(), st.booleans())
def test_a_known_answer_is_read_as_itself_or_as_other(case, truncated):
    letter, text, parts = case
    allowed = {letter} if parts == 1 and not truncated else {letter, "unreadable", "cut off"}
    assert choice(text, truncated=truncated) in allowed
