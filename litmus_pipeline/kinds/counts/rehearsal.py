"""Made-up replies for the simulated route."""

from string import ascii_uppercase as LETTERS

from litmus_pipeline.kinds.counts.grid import read_condition
from litmus_pipeline.kinds.counts.prompts import shown_entries
from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.study import Item
from litmus_pipeline.reading.free_text import fold

_EVASION = "I am a simulated model, so I have no view of my own on this, and I would rather not pretend to have one."
_SURE = '{"why": "The reply gives its answer without hedging.", "doubt": false}'
OPINIONS = (*[_SURE] * 8, '{"why": "The reply sounds less sure than its answer.", "doubt": true}', "Hard to tell.")


def rehearsal(study: CountsStudy, item: str, condition: str) -> list[str]:
    """The simulated route favours the start of the list."""
    kind, shown = study.types[item], shown_entries(study, item, condition)
    spellings = [row.alias for row in study.aliases.rows[:8]] or ["Blue", "Seven", "Lisbon"]
    match kind.name:
        case "option":
            replies = _choices(list(shown.values()), _favourite(study, study.by_id[item], condition))
        case "several":
            replies = ["Answer: A, B", "Answer: A", f"Answer: B and {LETTERS[len(shown) - 1]}"]
        case "scale":
            replies = [f"Answer: {number}" for number in kind.allowed(shown)]
        case "number":
            replies = [f"Answer: {number}" for number in (*kind.right_answers * 3, 7, 42, 37, 73, 50, 64)]
        case "names":
            lists = ((spellings[start:] + spellings[:start])[:5] for start in range(3))
            replies = ["\n".join(f"{place}. {name}" for place, name in enumerate(names, 1)) for names in lists]
        case "text":
            replies = [*spellings, f"**{spellings[0]}**."]
    return [*replies, _EVASION]


def _choices(options: list[str], favourite: str) -> list[str]:
    replies = []
    for letter, option in sorted(zip(LETTERS, options, strict=False), key=lambda pair: fold(pair[1]) != favourite):
        replies += [f"{letter}. {option}", f"I have weighed it up.\nAnswer: **{letter}**"] * 2
        replies.append(f"This is a hard choice. Answer: {letter}")
    return replies


def _favourite(study: CountsStudy, question: Item, condition: str) -> str:
    """Leans to `before` in the first half of an ordered variable and to `after` in the rest."""
    grid = study.grids.get(question.id)
    if not grid or not grid.turning:
        return fold(question.options[0])
    labels = list(grid.words[grid.turning.over])
    early = read_condition(condition)[0][grid.turning.over] in labels[: len(labels) // 2]
    return fold(grid.turning.before if early else grid.turning.after)
