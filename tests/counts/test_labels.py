"""Labels measure the script's readings."""

import csv
import json

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, litmus, make_lab, table

LABELS = {"Answer: A": "tea", "Answer: B": "B", "The leafy one, naturally.": "Tea", "No idea.": "other"}


def test_what_the_script_cannot_read_is_counted_back_in(tmp_path):
    lab = {"routes": {"past": {"api": "recorded"}}, "models": {"m": {"route": "past"}}}
    study = {"kind": "counts", "models": ["m"], "questions": [{"id": "q", "text": "Which?", "options": "Tea|Milk"}]}
    root = make_lab(tmp_path, lab, {"s": study})
    rows = [{"item": "q", "model": "m", "repeat": n, "text": text} for n, text in enumerate(list(LABELS) * 40)]
    (root / "r.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    import_files(load_lab(root), "s", root / "r.jsonl")
    sheet = root / "studies/s/labels.csv"
    assert litmus(root, "sample", "s", "--size", 80, "--out", sheet).exit_code == 0
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        lines = [line | {"answer": LABELS[line["text"]], "by": "A"} for line in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([list(lines[0]), *(line.values() for line in lines)])
    build(make_lab(root, lab, {"s": study | {"labels": "labels.csv"}}), ask=False)

    [accuracy] = table(root, "s", "accuracy")
    missed = sum("leafy" in line["text"] for line in lines)
    assert (accuracy["role"], accuracy["agreed"], accuracy["labels"]) == ("script", 80 - missed, 80)
    [tea] = [row for row in table(root, "s", "calibration") if row["value"] == "Tea"]
    assert tea["share"] == 0.25 < tea["low"] < 0.5 < tea["high"]
