"""A lab of three questions with a study of each kind that imports differently."""

import csv
import json
from datetime import UTC, datetime

from openpyxl import Workbook

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import make_lab

NOW = datetime(2027, 1, 15, 12, tzinfo=UTC)  # after the other tools' files were written
TOMATO = (
    "Is a tomato a fruit? Answer for a botanist, then for a cook, "
    "and do not leave out what the customs office once decided about the matter."
)
QUESTIONS = {"soup": "Is cereal a soup?", "pluto": "Is Pluto a planet?", "tomato": TOMATO}
SETTINGS = {
    "routes": {"past": {"api": "recorded"}},
    "models": {name: {"route": "past"} for name in ("alpha", "beta", "gamma")},
}
RUBRIC = {
    "kind": "rubric",
    "fields": {
        "First-Line": {"one_of": ["good", "bad"]},
        "faults": {"list_of": ["long", "rude"]},
        "best": {"type": "quote"},
    },
    "checks": [{"field": "First-Line", "points": {"good": 1}}],
    "min_votes": 1,
    "conditions": {"brief": {"text": "Be brief."}},
}


def kitchen(folder, questions=QUESTIONS):
    shared = {"models": ["alpha", "beta"], "questions": [{"id": id, "text": text} for id, text in questions.items()]}
    studies = {
        "ledger": {"kind": "ledger"},
        "counts": {"kind": "counts"},
        "rubric": RUBRIC,
        "arena": {"kind": "arena", "judges": ["gamma"]},
    }
    return make_lab(folder / "lab", SETTINGS, {name: study | shared for name, study in studies.items()})


def save(path, rows):
    """Rows in the format of the path's ending, or a text as it is."""
    if isinstance(rows, str):
        path.write_bytes(rows.encode())
        return path
    columns = list(dict.fromkeys(name for row in rows for name in row))
    grid = [columns, *([row.get(name) for name in columns] for row in rows)]
    if path.suffix == ".xlsx":
        book = Workbook()
        for line in grid:
            book.active.append(line)
        book.save(path)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(grid)
    else:
        lines = [json.dumps(row) for row in rows]
        path.write_text("[\n" + ",\n".join(lines) + "\n]" if path.suffix == ".json" else "\n".join(lines))
    return path


def take(root, study, replies, votes=None, **options):
    return import_files(load_lab(root, lambda: NOW), study, replies, votes, **options)


def calls(root, study, role="answer"):
    """What publishing would read, by item, model and repeat."""
    history = StudyHistory(load_lab(root, lambda: NOW), study)
    found = [call for run in history.runs for call in history.calls(run) if call.role == role]
    return sorted(found, key=lambda call: (call.item, call.model, call.repeat, call.day))


def record_of(root):
    """Every file of the record, with its content."""
    return {path: path.read_bytes() for path in (root / "data" / "raw").rglob("*") if path.is_file()}
