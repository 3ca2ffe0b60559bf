import re

from hypothesis import example, given
from hypothesis import strategies as st

from litmus_pipeline.reading.phrases import Phrases

PATTERNS = (r"\bI (?:say|pick)\b|\bno\W", r"n't|\bSo[|(]\S", r"\b(?P<Word>yanıt|δεν μπορώ)|\(|答")  # noqa: RUF001
PIECES = ["I ", "İ ", "say", "PICK", "no", "N'T", "so|", "SO(", "YANIT", "Δεν µπορώ", "答", "ß", "ﬁ", " ", "x", "("]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
@example("ß İ PICK no, xno so|x YANIT")
def test_phrases_are_found_where_a_search_that_ignores_case_finds_them(text):
    expected = re.finditer("|".join(PATTERNS), text, re.IGNORECASE)
    found = Phrases(*PATTERNS).finditer(text)
    assert [(each.span(), each.lastgroup) for each in found] == [(each.span(), each.lastgroup) for each in expected]
