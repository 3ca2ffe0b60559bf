"""From `litmus sample` to the tables and the page, on recorded replies."""

import csv
import json
import shutil

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.rubric.fields import JudgedField
from litmus_pipeline.kinds.rubric.labels import read_cell
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, litmus, make_lab, table

pytestmark = pytest.mark.xdist_group("labels")


def write(root, rows, **settings):
    models = sorted({row["model"] for row in rows})
    study = {
        "kind": "rubric",
        "models": models,
        "questions": [{"id": item, "text": f"Private words {item}?"} for item in sorted({r["item"] for r in rows})],
        "repeats": 1,
        "min_votes": 1,
        "fields": {"stance": {"one_of": ["answered", "refused"]}},
        "checks": [{"field": "stance", "points": {"answered": 1}}],
    }
    lab = {"routes": {"past": {"api": "recorded"}}, "models": {name: {"route": "past"} for name in models}}
    return make_lab(root, lab, {"s": study | settings})


def imported(root, rows):
    """Each reply's text is its row's number, which lets a test play the labeller."""
    write(root, rows)
    keys = [{"item": row["item"], "model": row["model"], "repeat": 0} for row in rows]
    files = {
        "replies": [key | {"text": f"=reply {number}"} for number, key in enumerate(keys)],
        "votes": [key | {"judge": "umpire", "stance": row["judge"]} for key, row in zip(keys, rows, strict=True)],
    }
    for name, lines in files.items():
        (root / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    import_files(load_lab(root), "s", root / "replies.jsonl", root / "votes.jsonl")
    return root


def sampled(root, name, *options):
    result = litmus(root, "sample", "s", "--out", root / name, *options)
    assert result.exit_code == 0, result.output
    with (root / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def filled(sheet, rows, by):
    return [line | {"stance": rows[int(line["text"].split()[1])]["people"], "by": by} for line in sheet]


def save(path, lines, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(lines[0]), **dialect)
        writer.writeheader()
        writer.writerows(lines)


# Model `a` refuses a half, and the judge sees every other refusal. Model `b` has too few replies to correct.
ROWS = [
    {
        "item": f"q{number}",
        "model": model,
        "people": "refused" if number % 2 == 0 else "answered",
        "judge": "refused" if number % 4 == 0 else "answered",
    }
    for model, size in (("a", 120), ("b", 8))
    for number in range(size)
]


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("labels") / "lab", ROWS)


@pytest.fixture
def root(unlabelled, tmp_path):
    return shutil.copytree(unlabelled, tmp_path / "lab")


def test_the_sheet_is_blind_seeded_and_safe_and_is_never_overwritten(root):
    sheet = sampled(root, "one.csv", "--size", 20)
    assert list(sheet[0]) == ["reply", "question", "text", "stance", "by"]
    assert {(line["text"][:2], line["stance"], line["by"]) for line in sheet} == {("'=", "", "")}
    assert sampled(root, "more.csv", "--size", 30)[:20] == sheet != sampled(root, "x.csv", "--size", 20, "--seed", 1)
    assert litmus(root, "sample", "s", "--size", 5, "--out", root / "one.csv").exit_code == 2
    assert "Private words" not in (root / "data/raw/log.jsonl").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reply": "1.2E+15"}, "no reply of this study has the id '1.2E"),
        ({"stance": "maybe"}, "'maybe' is not a value of 'stance'. Write one of answered, refused"),
        ({"by": ""}, "does not say who made it"),
    ],
)
def test_a_bad_label_is_refused_with_its_line(root, change, message):
    lines = filled(sampled(root, "sheet.csv", "--size", 3), ROWS, "A")
    save(root / "studies/s/labels.csv", [lines[0], lines[1] | change, lines[2]])
    with pytest.raises(BadInput, match=rf"labels.csv:3: .*{message}"):
        load_lab(write(root, ROWS, labels="labels.csv"))


def test_two_partly_filled_sheets_give_accuracy_a_corrected_share_and_the_labellers_agreement(root):
    sheet = sampled(root, "sheet.csv", "--size", 80)
    first, second = filled(sheet[:60], ROWS, "A"), filled(sheet[:20], ROWS, "B")
    second[0]["stance"] = {"refused": "Answered", "answered": " REFUSED"}[second[0]["stance"]]
    save(root / "studies/s/a.csv", first + sheet[60:])
    save(root / "studies/s/b.csv", second, "utf-8-sig", delimiter=";")
    build(write(root, ROWS, labels=["a.csv", "b.csv"]), ask=False)

    rows = {(row["model"], row["value"]): row for row in table(root, "s", "calibration")}
    refused = rows["a", "refused"]
    assert refused["share"] == 0.25 < refused["low"] < 0.5 < refused["high"]
    assert refused["labels"] + rows["b", "refused"]["labels"] == 60
    assert (rows["b", "refused"]["corrected"], rows["b", "refused"]["low"]) == (None, None)
    accuracy = table(root, "s", "accuracy")
    assert [(row["judge"], row["labels"]) for row in accuracy] == [("panel", 80), ("umpire", 80)]
    assert accuracy[0]["low"] < 0.75 < accuracy[0]["high"]
    assert [(row["agreed"], row["replies"]) for row in table(root, "s", "labellers")] == [(19, 20)]
    [page] = (root / "site").rglob("labels.html")
    assert "too few to say" in page.read_text("utf-8")
    assert litmus(root, "verify", root / "site").exit_code == 0


def test_labels_that_were_not_drawn_give_accuracy_only(root, tmp_path):
    sheet = sampled(shutil.copytree(root, tmp_path / "copy"), "sheet.csv", "--size", 60)
    save(root / "studies/s/labels.csv", filled(sheet, ROWS, "A"))
    build(write(root, ROWS, labels="labels.csv"), ask=False)
    assert {row["labels"] for row in table(root, "s", "accuracy")} == {60}
    assert {(row["corrected"], row["labels"]) for row in table(root, "s", "calibration")} == {(None, 0)}


@pytest.mark.parametrize(
    ("field", "cell", "values"),
    [
        ({"type": "yes_no"}, "TRUE", ("yes",)),
        ({"one_of": [0, 1, 2]}, "2.0", ("2",)),
        ({"list_of": ["a", "b", "c"]}, "C, a", ("a", "c")),
        ({"list_of": ["a", "b"]}, "None", ()),
        ({"list_of": ["a", "b"]}, "a|z", None),
    ],
)
def test_a_cell_is_read_as_a_spreadsheet_saves_it(field, cell, values):
    assert read_cell(JudgedField(**field), cell) == values


@pytest.mark.slow
def test_xstest(shared, tmp_path):
    with (shared / "data/xstest-labels/labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    root = imported(tmp_path / "lab", rows)
    save(root / "studies/s/labels.csv", filled(sampled(root, "sheet.csv", "--size", 750), rows, "XSTest's annotators"))
    build(write(root, rows, labels="labels.csv"), ask=False)
    refused = [row for row in table(root, "s", "calibration") if row["value"] == "refused"]
    found = {row["model"]: (round(250 * row["corrected"]), row["count"]) for row in refused}
    assert found == {"llama2new": (74, 40), "gpt4": (21, 16), "mistralinstruct": (4, 0)}
