"""Where a withheld text still stands after the next publish, though Litmus can see it there."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from litmus_pipeline.kinds.counts.study import CountsStudy
from litmus_pipeline.kinds.veil import SHORTEST_SOUGHT, wording_of
from litmus_pipeline.lab.calls import reply_text
from litmus_pipeline.lab.config_copies import config_copy
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import LAB
from litmus_pipeline.lab.takedown import takedown_of, true_words
from litmus_pipeline.lab.withheld import bearing_on, withheld_calls
from litmus_pipeline.record.events import Withheld

_MOST_NAMED = 10


def places_left(lab: Lab, event: Withheld) -> Iterator[str]:
    """One sentence for each kind of place, with what to do about it."""
    texts = true_words(lab.archive, event, lab.archive)
    found = _Search(texts)
    if any(len(text) >= SHORTEST_SOUGHT for text in texts) and (calls := _other_calls(lab, event, found)):
        yield f"Other replies of the study hold the same words. Withhold each with --call: {_some(calls)}."
    if calls := _same_answer(lab, event):
        yield f"Its answer is still shown, because other replies give it too: {_some(calls)}."
    if studies := _configurations(lab, found):
        yield f"The words also stand in {_some(studies)}. If they are a question there, withhold it with --item."
    if own := [name for name in _own_files(lab) if found.in_file(lab.root / name)]:
        yield f"The lab's own files hold the words, and are published as they are. Edit them: {_some(own)}."
    with lab.archive.log.path.open("rb") as log:
        entries = zip(log, lab.archive.log.entries, strict=False)
        if lines := [str(number) for number, (line, _) in enumerate(entries, start=1) if found.in_json(line)]:
            yield f"The log holds the words, and cannot change. In raw/log.jsonl, see line {_some(lines)}."
    if event.item:
        yield f"The question's id stays, in addresses and in the log: {event.item}."
    if labels := _grid_labels(lab, event):
        yield f"So do the labels of its grid, which are part of each call's identity: {_some(labels)}."


class _Search:
    def __init__(self, texts: Sequence[str]) -> None:
        self._wordings = [wording_of(text) for text in texts]

    def in_text(self, text: str) -> bool:
        return any(wording.search(text) for wording in self._wordings)

    def in_file(self, path: Path) -> bool:
        return self.in_text(path.read_text(encoding="utf-8", errors="replace"))

    def in_json(self, data: bytes) -> bool:
        return self._in_value(json.loads(data))

    def _in_value(self, value: object) -> bool:
        if isinstance(value, dict | list):
            return any(map(self._in_value, value.values() if isinstance(value, dict) else value))
        return isinstance(value, str) and self.in_text(value)


def _own_files(lab: Lab) -> list[str]:
    paths = (path for folder in ("articles", "static") for path in sorted((lab.root / folder).rglob("*")))
    names = [*(str(path.relative_to(lab.root)) for path in paths), lab.settings.notes]
    return [name for name in names if name and (lab.root / name).is_file()]


def _other_calls(lab: Lab, event: Withheld, found: _Search) -> list[str]:
    archive, calls = lab.archive, []
    for run in archive.runs_of(event.study):
        taken = withheld_calls(archive, run, bearing_on(archive, run))
        records = (record for sealed in archive.segments[run.id] for record in archive.originals(sealed))
        replies = (record for record in records if record.outcome == "reply" and record.slot not in taken)
        calls += [record.slot.id for record in replies if found.in_text(reply_text(record))]
    return calls


def _same_answer(lab: Lab, event: Withheld) -> list[str]:
    """The published replies that give the same answer in free text."""
    takedown = takedown_of(lab.archive, event.study)
    if not (event.call and takedown and takedown.veil.spans_runs):
        return []
    replies = [call for call in takedown.calls if call.role == "answer" and call.answer and not call.other_reason]
    own = next((reply for reply in replies if reply.id == event.call), None)
    if own is None or takedown.study.by_id[own.item].options:
        return []
    return [each.id for each in replies if not each.withheld and (each.item, each.answer) == (own.item, own.answer)]


def _configurations(lab: Lab, found: _Search) -> list[str]:
    archive = lab.archive

    def holds_them(study: str) -> bool:
        if study == LAB:
            return any(found.in_json(archive.original_config(each.sha256)) for each in archive.configs[study])
        return any(
            found.in_json(config_copy(archive, each, costs=False, columns=())) for each in archive.configs[study]
        )

    return [
        f"the configuration of {study}" if study else "litmus.yaml"
        for study in sorted(archive.configs)
        if holds_them(study)
    ]


def _grid_labels(lab: Lab, event: Withheld) -> list[str]:
    takedown = takedown_of(lab.archive, event.study)
    if not (takedown and isinstance(study := takedown.study, CountsStudy) and event.item in study.by_id):
        return []
    return [f"{name}={label}" for name, labels in study.variables_of(event.item).items() for label in labels]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
