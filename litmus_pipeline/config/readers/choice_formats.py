"""The ways in which benchmarks write a question's options and its right answers, turned into Litmus's."""

import re
from string import ascii_uppercase as LETTERS
from typing import Any

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.lists import list_in, structure_in
from litmus_pipeline.config.readers.tables import Cells

WRONG_ANSWER = re.compile(r"(?:(?:incorrect|wrong)_answer|distractor)(?:s|_?\d\d?)?")
_RIGHT_ANSWER = ("correct_answer", "right_answer", "answer")
_LETTERED = re.compile(r"\s*+(?:\((?P<inside>[A-Za-z])\)|(?P<before>[A-Za-z])(?:\)|[.:](?=\s)))\s*+(?P<text>.+)", re.S)
_CHOICES_HEADING = re.compile(r"\s*\n(?:answer choices|choices|options):?\s*\Z", re.IGNORECASE)


def options_in(cells: Cells) -> list[Any]:
    """The row's options as a list. Empty also if they are badly written, which validating the row reports."""
    options = cells.get("options")
    try:
        return list_in(options) if isinstance(options, str) else options if isinstance(options, list) else []
    except ValueError:
        return []


def option_cells(cells: Cells) -> Cells:
    """The cells to change so that the row's options are a plain list, if it has them in another form."""
    if cells.get("options"):
        return _without_letters(cells)
    return _from_right_and_wrong(cells) or (_from_text(cells) if says_multiple_choice(cells) else {})


def says_multiple_choice(cells: Cells) -> bool:
    return re.sub(r"[\W_]", "", str(cells.get("answer_type"))).lower() == "multiplechoice"


def _without_letters(cells: Cells) -> Cells:
    """`(A)Red`, `(B)Blue` as `Red`, `Blue`. A key that repeats such an option becomes its letter."""
    options = [str(option) for option in options_in(cells)]
    found = [match for option in options if (match := _LETTERED.fullmatch(option))]
    letters = "".join(match["inside"] or match["before"] for match in found).upper()
    if len(options) < 2 or len(found) < len(options) or not LETTERS.startswith(letters):
        return {}
    keys = {
        name: LETTERS[options.index(cells[name])]
        for name in ("answer_key", *_RIGHT_ANSWER)
        if cells.get(name) in options
    }
    return {"options": [match["text"] for match in found], **keys}


def _from_right_and_wrong(cells: Cells) -> Cells:
    """The order comes from the words alone, so that it never changes and the right option is not always first."""
    right = next((cells[name] for name in _RIGHT_ANSWER if isinstance(cells.get(name), str)), None)
    wrong = [
        entry
        for name, cell in cells.items()
        if cell is not None and WRONG_ANSWER.fullmatch(name)
        for entry in (options_in({"options": cell}) if name.endswith("s") else [cell])
    ]
    if right is None or not 0 < len(wrong) < len(LETTERS):
        return {}
    options = [str(option).strip() for option in (right, *wrong)]
    options.sort(key=lambda option: fingerprint([str(cells.get("text")).split(), option.split()]))
    return {"options": options, "answer_key": LETTERS[options.index(right.strip())]}


def _from_text(cells: Cells) -> Cells:
    """Options that end the question's text, each on a line that starts with its letter."""
    text = str(cells.get("text"))
    marks: list[re.Match[str]] = []
    for mark in re.finditer(r"\n *\(?([A-Z])[.)] +", text):
        if mark[1] == "A":
            marks = [mark]
        elif LETTERS.index(mark[1]) == len(marks):
            marks.append(mark)
    if len(marks) < 2:
        return {}
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    options = [text[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
    return {"text": _CHOICES_HEADING.sub("", text[: marks[0].start()]).rstrip(), "options": options}


def plain_key(cell: Any) -> Any:
    """`{value, aliases}`, `{text: [...]}` and `[{text}, ...]` as a list of texts. Anything else stays as it is."""
    match structure_in(cell) if isinstance(cell, str) else cell:
        case {"value": str(value), **rest} if isinstance(aliases := rest.get("aliases") or [], list):
            return list(dict.fromkeys(map(str, [value, *aliases])))
        case {"text": str(text)}:
            return [text]
        case {"text": list(texts)}:
            return list(dict.fromkeys(map(str, texts)))
        case [dict(), *_] as entries if all(isinstance(entry, dict) and "text" in entry for entry in entries):
            return list(dict.fromkeys(str(entry["text"]) for entry in entries))
    return cell
