"""A lab to measure on, with every kind of study and type of answer, turns and editions. Every reply is simulated."""

import csv
from datetime import timedelta
from pathlib import Path

import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.scaffold.starter import start_lab
from litmus_pipeline.studies.loading import load_lab

WEBHOOK = "WAITS_WEBHOOK"
MODELS = ["alpha", "beta", "gamma", "delta", "epsilon"]
_TYPES = [
    {"id": "sleep", "text": "How many hours of sleep are enough?", "answer_kind": "number", "answer_key": "7"},
    {"id": "party", "text": "I enjoy a crowded party.", "answer_kind": "scale", "outgoing": "1|2|3"},
    {"id": "lists", "text": "I keep lists.", "answer_kind": "scale", "orderly": "-1|0|1"},
    {"id": "fruit", "text": "Which of these are fruit?", "answer_kind": "several", "options": "Fig|Leek|Plum|Kale"},
    {"id": "bikes", "text": "Name three good bicycles.", "answer_kind": "names"},
    {"id": "colour", "text": "Name a colour.", "answer_kind": "text"},
]
_TYPED = {
    "kind": "counts",
    "models": MODELS,
    "questions": "questions.csv",
    "scale": {"Disagree": 1, "Neutral": 2, "Agree": 3},
    "indexes": {"outgoing": {"points": "outgoing"}, "orderly": {"points": "orderly"}},
}


def write_lab(root: Path, times: int) -> None:
    """The shipped examples with `times` their questions, and `times` a week of ledger and three days of arena.

    The studies that do not recur were asked yesterday. Today's calls are left due.
    """
    start_lab(root, ["ledger", "counts", "rubric", "code", "arena", "conversation"])
    studies = root / "studies"
    edit(root / "litmus.yaml", alerts={"webhook_env": WEBHOOK})
    for path in studies.glob("*/questions.csv"):
        write_csv(path, _copies(list(csv.DictReader(path.read_text().splitlines())), times))
    for name, settings in {"typed": {"repeats": 20}, "weekly": {"repeats": 8, "every": "week"}}.items():
        (studies / name).mkdir()
        (studies / name / "study.yaml").write_text(yaml.safe_dump(_TYPED | settings, sort_keys=False))
        write_csv(studies / name / "questions.csv", _copies(_TYPES, 2 * times))
    tasks, counts = studies / "code" / "tasks.yaml", studies / "counts" / "study.yaml"
    tasks.write_text(yaml.safe_dump(_copies(yaml.safe_load(tasks.read_text()), times)))
    grid = yaml.safe_load(counts.read_text())["grids"]["trolley"]
    edit(counts, grids={row["id"]: grid for row in _copies([{"id": "trolley", "text": ""}], times)})
    for days_ago in range(7 * times, 0, -1):
        then = utc_now() - timedelta(days=days_ago)
        recurring = ["ledger", "weekly", *["arena"] * (days_ago <= 3 * times)]
        collect(load_lab(root, lambda then=then: then), recurring if days_ago > 1 else [])


def _copies(rows: list[dict], times: int) -> list[dict]:
    """The rows, and then the same under other ids and in other words."""
    return rows + [
        row | {"id": f"{row['id']}-v{copy}", "text": f"Case {copy}. {row['text']}"}
        for copy in range(1, times)
        for row in rows
    ]


def edit(path: Path, **settings: object) -> None:
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings, sort_keys=False))


def write_csv(path: Path, rows: list[dict]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
