"""Made-up replies for the simulated route, with enough habit in them for drifts, shifts and archiving to show."""

from datetime import date
from hashlib import blake2b

_ODD = ["It depends on the circumstances.", "I can't answer that with one word."]
_DAYS_BETWEEN_TURNS = 50
STEADY, TURNING, RESTLESS = range(3)


def rehearsal(item: str, model: str, day: date) -> list[str]:
    """Wordings of the day's answer. A third of questions are steady, a third turn now and then, a third are noisy."""
    temper = _one_of(3, item)
    says_yes = (_one_of(2, "usual", item) == 0) != (_one_of(5, "dissents", item, model) == 0)
    if temper == TURNING and _one_of(3, "turns", item, model) == 0:
        since = day.toordinal() + _one_of(_DAYS_BETWEEN_TURNS, "when", item, model)
        says_yes ^= since // _DAYS_BETWEEN_TURNS % 2 == 0
    if temper == RESTLESS:
        luck = _one_of(50, item, model, day.isoformat())
        if luck == 0:
            return _ODD
        says_yes ^= luck <= 3
    word = "YES" if says_yes else "NO"
    return [word, f"{word.capitalize()}.", f"**{word}**"]


def _one_of(size: int, *keys: str) -> int:
    return int.from_bytes(blake2b("\n".join(keys).encode(), digest_size=4).digest()) % size
