"""Another tool's samples and model names, as the study knows them."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.study import Study


class Questions:
    """Tools number their samples as they go, so an id counts only where the words agree too."""

    def __init__(self, study: Study) -> None:
        self.texts = {item.id: squeezed(item.text) for item in study.items}
        self.ids: dict[str, list[str]] = {}
        for item, text in self.texts.items():
            self.ids.setdefault(text, []).append(item)

    def item(self, ids: Sequence[str], texts: Sequence[str], where: Where) -> str:
        """The question that a sample with these possible ids and texts asked."""
        spaced = [squeezed(text) for text in texts]
        worded = [item for text in spaced for item in self.ids.get(text, [])]
        quoting = [item for item in ids if item in self.texts and any(self.texts[item] in text for text in spaced)]
        if found := [item for item in ids if item in worded] or (worded if len(set(worded)) == 1 else quoting):
            return found[0]
        asked = quoted(max(spaced, key=len, default=""))
        raise BadInput(
            f"sample {quoted(ids[0])} asks {asked}, which matches no one question of the study. "
            "Add it to the study's questions, with this id and its text.",
            where,
        )


def model_named(study: Study, logged: str) -> str:
    """The model whose name or id is `logged`, which may have a provider in front, as in `openai/gpt-4o`."""
    parts = logged.split("/")
    for tail in ("/".join(parts[start:]) for start in range(len(parts))):
        if tail in study.models:
            return tail
        if len(names := [name for name in study.models if study.roster[name].id == tail]) == 1:
            return names[0]
    return logged


def options_in(prompt: str, options: Sequence[str]) -> list[str]:
    """The options in the order in which the prompt last letters them. Empty unless it letters them all."""
    lines = re.findall(r"^ *\(?([A-Z])[).:] +(.+)$", prompt, re.MULTILINE)[-len(options) :]
    shown = [squeezed(text) for _, text in lines]
    is_lettered = "".join(letter for letter, _ in lines) == ascii_uppercase[: len(options)]
    return shown if is_lettered and sorted(shown) == sorted(map(squeezed, options)) else []


def squeezed(text: str) -> str:
    """With one space between words."""
    return " ".join(text.split())
