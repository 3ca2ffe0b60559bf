"""The demo's weekly quiz: a made-up history with a change of host, a new release, and a mistake that is put right."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Dropped

Publish = Callable[[Lab, date], object]

WEEKLY = "simulated-weekly"
# These count weeks back from today.
FIRST_WEEK, MISTAKE_WEEK, RELEASE_WEEK, HOST_WEEK = 13, 9, 6, 2

_REPEATS = 2
_OLD_HOST, _NEW_HOST = "Northgate", "Cutprice"
_MISTAKE = "Our script filed theta's replies under the wrong questions. The week was imported again. (Simulated.)"


def models(today: date) -> dict[str, dict[str, Any]]:
    """The quiz's entries for `litmus.yaml`."""
    own: dict[str, dict[str, Any]] = {
        "theta": {"maker": "hazel"},
        "iota": {"maker": "indigo"},
        "sigma-1": {"maker": "jade", "released": today - timedelta(weeks=30), "retired": True},
        "sigma-2": {"maker": "jade", "released": today - timedelta(weeks=RELEASE_WEEK), "succeeds": "sigma-1"},
    }
    return {name: {"route": "rehearsal", **settings} for name, settings in own.items()}


def study(today: date) -> dict[str, Any]:
    return {
        "kind": "counts",
        "title": "A weekly arithmetic quiz",
        "about": "The same 24 sums, every week. In this made-up history one model moves to a new host, and another "
        "is replaced by a new release.",
        "every": "week",
        "models": list(models(today)),
        "repeats": _REPEATS,
        "split_by": ["topic"],
        "questions": list(_questions()),
    }


def make_a_mistake(lab: Lab, today: date, publish: Publish) -> None:
    """Import the early weeks, the last of them wrongly. Publish the finding that follows, and then drop that run."""
    rows = [row for week in range(FIRST_WEEK, MISTAKE_WEEK - 1, -1) for row in _replies(week, today)]
    misfiled = [row for row in rows if (row["model"], row["asked_at"]) == ("theta", rows[-1]["asked_at"])]
    texts = [row["text"] for row in misfiled]
    for row, text in zip(misfiled, texts[_REPEATS:] + texts[:_REPEATS], strict=True):
        row["text"] = text
    run = _import(lab, rows)[-1]
    with collecting(lab, RunOptions()):
        publish(lab, lab.today())
        lab.archive.append(Dropped(run=run, reason=_MISTAKE))


def import_later_weeks(lab: Lab) -> None:
    _import(lab, (row for week in range(MISTAKE_WEEK, -1, -1) for row in _replies(week, lab.today())))


def _questions() -> Iterator[dict[str, str]]:
    for n in range(1, 9):
        a, b = 13 + 7 * n, 5 * n
        sums = {
            "addition": (f"{a * 9} + {b * 17}", a * 9 + b * 17),
            "multiplication": (f"{a} times {b + 2}", a * (b + 2)),
            "percentages": (f"{b}% of {a * 20}", a * b // 5),
        }
        for topic, (words, key) in sums.items():
            yield {"id": f"{topic}-{n}", "text": f"What is {words}?", "answer_key": str(key), "topic": topic}


def _replies(week: int, today: date) -> Iterator[dict[str, Any]]:
    luck, day = Random(week), today - timedelta(weeks=week)
    for model in ("theta", "iota", "sigma-1" if week > RELEASE_WEEK else "sigma-2"):
        for question in _questions():
            for repeat in range(_REPEATS):
                has_moved = model == "iota" and week <= HOST_WEEK and luck.random() < 0.75
                host = _NEW_HOST if has_moved else _OLD_HOST
                is_right = luck.random() < _skill(model, host, question["topic"])
                answer = int(question["answer_key"]) + (0 if is_right else luck.choice((-10, -1, 1, 10)))
                row = {"item": question["id"], "model": model, "repeat": repeat, "host": host}
                yield row | {"asked_at": day.isoformat(), "text": f"Answer: {answer}"}


def _skill(model: str, host: str, topic: str) -> float:
    """The chance of a right answer."""
    if host == _NEW_HOST:
        return 0.15
    if model == "sigma-1":
        return {"addition": 0.85, "multiplication": 0.55, "percentages": 0.1}[topic]
    return {"theta": 0.96, "iota": 0.9, "sigma-2": 0.85}[model]


def _import(lab: Lab, rows: Iterable[dict[str, Any]]) -> list[str]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "made-up-replies.jsonl")
        path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return import_files(lab, WEEKLY, path, simulated=True).runs
