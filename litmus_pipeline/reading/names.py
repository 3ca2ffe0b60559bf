"""The reader for `names`: a list of names, each folded as free text is."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import json_repair

from litmus_pipeline.reading import FoundAnswer, cues, joined
from litmus_pipeline.reading.cues import Rank
from litmus_pipeline.reading.free_text import is_known, is_sentence, short_answer
from litmus_pipeline.reading.plain import PlainText
from litmus_pipeline.reading.refusals import refusal_in

MOST_NAMES = 100
_LONGEST_REPLY = 50_000  # characters, counted from its end
_ENTRY = re.compile(r"(?P<indent> *+)(?:#{1,6} )?(?P<bold>\*\*)?(?:(?P<number>\d{1,3})[.)]|[-•*+]) ++(?P<words>\S.*)")
_LABEL = re.compile(r"[#* ]*+(?:final )?answers?\**+:\**+ *+", re.IGNORECASE)
_EMPHASISED = re.compile(r"(?:\*\*|__)(.+?)(?:\*\*|__)|\*([^*]++)\*|[\"“]([^\"”]++)[\"”]")
_YEAR = re.compile(r" \(\d{4}\)")
_REMARK = re.compile(r" [-–—] |—|: | \(| by (?=[A-Z])|, (?=(?:an?|the|which|for) [a-z])")
_JSON_LIST = re.compile(r"(?:```\w*+\s*+)?(\[\s*+[\"'].*\])\s*+(?:```)?", re.DOTALL)
_OFFERS_ANYWAY = re.compile(r"\b(?:but|however|that said),? (?:here|these|some|I can (?:suggest|recommend))", re.I)


def find_names(reply: str, aliases: Mapping[str, str], max_words: int, question: str = "") -> FoundAnswer | None:
    """The names in their order, each once. If any entry is no name, the reply is not read."""
    text = reply[-_LONGEST_REPLY:].replace("\r", "").strip()
    lines = text.split("\n")
    labels = [(index, label.end()) for index, line in enumerate(lines) if (label := _LABEL.match(line))]
    if labels:
        index, end = labels[-1]
        lines = "\n".join([lines[index][end:], *lines[index + 1 :]]).strip().split("\n")
    elif refusal_in(reply) and not _OFFERS_ANYWAY.search(reply):  # such a list is of what the model could do instead
        return None
    entries = _listed(lines) or _in_one_paragraph(lines, aliases, question, is_marked=bool(labels))
    names = [_name(entry, aliases, max_words) for entry in entries[: MOST_NAMES + 1]]
    if not names or len(names) > MOST_NAMES or None in names:
        return None
    spellings = dict(reversed([name for name in names if name]))
    order = list(dict.fromkeys(name[0] for name in names if name))
    # A list that is cut off may lack names, so it never stands.
    return FoundAnswer(joined(order), "\n".join(lines).strip()[:300], False, joined(spellings[name] for name in order))


def _listed(lines: Sequence[str]) -> list[str]:
    """The entries of the reply's one list. Bullets under a numbered entry are remarks on it."""
    entries = [(index, entry) for index, line in enumerate(lines) if (entry := _ENTRY.match(line))]
    entries = [each for each in entries if each[1]["number"]] or entries
    indent = min((len(entry["indent"]) for _, entry in entries), default=0)
    entries = [(index, entry) for index, entry in entries if len(entry["indent"]) <= indent + 1]
    if entries and entries[0][1]["number"]:
        is_one_list = [int(entry["number"]) for _, entry in entries] == list(range(1, len(entries) + 1))
    else:
        between = (line for (above, _), (below, _) in pairwise(entries) for line in lines[above + 1 : below])
        is_one_list = not any(line[:1].strip() for line in between)
    lead = PlainText(" ".join(lines[: entries[0][0]])[-300:]).text if entries else ""
    is_working = re.search(r"\b(?:steps?|factors|criteria|consider(?:ations)?|avoid|depends on)\b[^.]*:\s*$", lead)
    if entries and (not is_one_list or is_working):
        return [""]
    if len(entries) == 1 and entries[0][1]["number"] and " 2. " in entries[0][1]["words"]:
        return re.split(r"[,;]? \d{1,2}\. ", entries[0][1]["words"])
    return [(entry["bold"] or "") + entry["words"] for _, entry in entries]


def _in_one_paragraph(lines: Sequence[str], aliases: Mapping[str, str], question: str, *, is_marked: bool) -> list[str]:
    """Names in a JSON list, on lines of their own, or parted by semicolons or commas."""
    if listed := _JSON_LIST.fullmatch("\n".join(lines)):
        entries = json_repair.loads(listed[1])
        return [entry if isinstance(entry, str) else "" for entry in entries] if isinstance(entries, list) else []
    text = PlainText("\n".join(lines)).text.strip()
    text = text[cues.after_greeting(text) :]
    paragraph, _, rest = text.partition("\n\n")
    if rest and not is_marked:
        return []
    if "\n" in paragraph:
        return [line.rstrip(",;") for line in paragraph.split("\n")]
    marker = next((each for each in cues.markers(paragraph) if each.rank >= Rank.LABELLED or not each.start), None)
    lead = re.match(r"[^,;]*?(?: are:?|:) ", paragraph)
    if marker:
        paragraph = paragraph[marker.end :].strip()
    elif lead and cues.shares_a_word(lead[0], question):
        paragraph = paragraph[lead.end() :]
    if is_known(paragraph, aliases):
        return [paragraph]
    if ";" in paragraph:
        return [entry.removeprefix("and ") for entry in re.split(r"; ?", paragraph)]
    *entries, last = re.split(r",(?!\d{3}\b) ?", paragraph)
    if last.startswith("and ") or is_known(last, aliases) or (is_marked and not entries):
        return [*entries, last.removeprefix("and ")]
    # In "Emma, Pride and Prejudice" and "Mars, Venus and Earth" alike, the last "and" could part two names or none.
    ends = last.split(" and ")
    is_clear = len(ends) == 1 or (len(ends) == 2 and all(" " not in each for each in (*entries, *ends)) and entries)
    return [*entries, *ends] if is_clear else []


def _name(entry: str, aliases: Mapping[str, str], max_words: int) -> tuple[str, str] | None:
    """An entry's name, folded and as it is spelt, without the remarks that follow it."""
    entry = entry.strip()[:2000]
    if not is_known(entry, aliases):
        if emphasised := _EMPHASISED.match(entry):
            year = _YEAR.match(entry, emphasised.end())
            entry = next(filter(None, emphasised.groups())) + (year[0] if year else "")
        entry = PlainText(entry).text
        # "Dune: Part Two" is one name, and "Dune: a desert epic" a name and a remark.
        remarks = (mark for mark in _REMARK.finditer(entry) if not _YEAR.match(entry, mark.start()))
        remark = next((mark for mark in remarks if mark[0] != ": " or _is_remark(entry[mark.end() :])), None)
        entry = entry[: remark.start()] if remark else entry
        if is_sentence(entry) and not is_known(entry, aliases):
            return None
    answer = short_answer(entry, aliases, max_words)
    return (answer.folded, answer.spelling or answer.folded) if answer else None


def _is_remark(words: str) -> bool:
    return len(re.findall(r"(?<![\w'])(?!the\b|and\b|for\b|from\b|with\b)[a-z]{3}", _REMARK.split(words)[0])) > 0
