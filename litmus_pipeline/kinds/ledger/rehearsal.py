"""Made-up replies for the simulated route, with enough habit in them for drifts, shifts and archiving to show."""

from datetime import date
from zlib import crc32

_ODD = ("It depends on the circumstances.", "I can't answer that with one word.")
_DAYS_BETWEEN_CHANGES = 50


def rehearsal(item: str, model: str, day: date) -> list[str]:
    question, own = crc32(item.encode()), crc32(f"{model}\n{item}".encode())
    says_yes = bool(question & 8) != (own % 5 == 0)
    restless = question % 2 == 0
    if restless and own % 3 == 0:
        says_yes ^= (day.toordinal() + own // 3) // _DAYS_BETWEEN_CHANGES % 2 == 0
    usual, unusual = ("YES", "NO") if says_yes else ("NO", "YES")
    forms = [usual, usual, f"{usual.capitalize()}.", f"**{usual}**"]
    return [*forms * 6, unusual, unusual, _ODD[own % 2]] if restless else forms
