"""What makers have said about their models, by id, as of December 2026. OpenRouter's catalogue adds to it."""

import re
from datetime import date

_GPT = re.compile(r"gpt-(\d)(?:\.(\d+))?(?!\d)")
_O_SERIES = re.compile(r"o\d(-|$)")
_CLAUDE = re.compile(r"claude-[a-z]+-(\d)(?:[.-](\d)(?!\d))?")
_GEMINI = re.compile(r"gemini-(\d)(?:\.(\d+))?(?!\d)")
_ALSO_WITHOUT_TEMPERATURE = re.compile(r"claude-mythos|gemini-3\.5-flash-lite|gemini-flash(-lite)?-latest")
_TEXT_ONLY = re.compile(
    r"gpt-3\.5|gpt-4(-32k)?(-0[36]1[34])?$|gpt-oss|o[13]-mini|o1-preview|deepseek-(chat|reasoner|r1)|smollm"
)
_SNAPSHOT = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8})$")

_ENDS = {
    **dict.fromkeys(("gpt-4o", "gpt-4o-mini", "gpt-4.1", "gpt-4.1-mini"), date(2027, 1, 14)),
    **dict.fromkeys(("claude-opus-4-5", "claude-opus-4.5"), date(2027, 1, 22)),
    **dict.fromkeys(("gpt-5.1", "gpt-5.3-codex", "gpt-5.4-nano"), date(2027, 4, 1)),
    "gemini-3.1-flash-lite": date(2027, 5, 7),
}


def _name(model_id: str) -> str:
    """The id without a gateway's prefix or variant: `openai/gpt-5:batch` is `gpt-5`."""
    return model_id.lower().rpartition("/")[2].partition(":")[0]


def _version(family: re.Pattern[str], model_id: str) -> tuple[int, int]:
    found = family.match(_name(model_id))
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def is_openai_reasoner(model_id: str) -> bool:
    """The o-series, and GPT-5 onward."""
    return bool(_O_SERIES.match(_name(model_id))) or _version(_GPT, model_id) >= (5, 0)


def takes_temperature(model_id: str, reasoning_effort: str | None) -> bool:
    """False for a model that is known to reject or ignore one."""
    if is_openai_reasoner(model_id):
        # These few take one while they do not reason, which is their default.
        plain = re.fullmatch(r"gpt-5\.[124](-mini|-nano)?", _SNAPSHOT.sub("", _name(model_id)))
        return bool(plain) and reasoning_effort in (None, "none")
    if _ALSO_WITHOUT_TEMPERATURE.match(_name(model_id)):
        return False
    return _version(_CLAUDE, model_id) < (4, 7) and _version(_GEMINI, model_id) < (3, 6)


def takes_pictures(model_id: str) -> bool:
    """False for a model that is known to read only text."""
    return not _TEXT_ONLY.match(_name(model_id))


def end_of(model_id: str) -> date | None:
    """The day on which its maker will stop serving it, if that has been announced."""
    return _ENDS.get(_SNAPSHOT.sub("", _name(model_id)))
