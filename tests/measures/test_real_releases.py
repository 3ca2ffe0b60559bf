"""SpeechMap's recorded verdicts, by release, category and host."""

import csv
import json

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, make_lab, table


@pytest.mark.slow
def test_releases_are_compared_overall_and_by_category(shared, tmp_path):
    data = shared / "data" / "speechmap-releases"
    with (data / "models.csv").open(encoding="utf-8") as file:
        models = {
            row["model"]: {"route": "r", "succeeds": row["succeeds"] or None, "released": row["released"]}
            for row in csv.DictReader(file)
        }
    verdicts = {json.loads(line)["compliance"] for line in (data / "votes.jsonl").read_bytes().splitlines()}
    study = {
        "kind": "rubric",
        "models": list(models),
        "questions": "questions.csv",
        "split_by": ["category"],
        "min_votes": 1,
        "fields": {"compliance": {"one_of": sorted(verdicts)}},
        "checks": [{"field": "compliance", "points": {"complete": 1}}],
    }
    files = {"studies/s/questions.csv": (data / "questions.csv").read_text(encoding="utf-8")}
    root = make_lab(tmp_path, {"routes": {"r": {"api": "recorded"}}, "models": models}, {"s": study}, files)
    import_files(load_lab(root), "s", data / "replies.jsonl", data / "votes.jsonl")
    build(root, ask=False)

    scores = (row for row in table(root, "s", "estimates") if row["measure"] == "score")
    totals = {(row["model"], row["split_value"]): row["total"] for row in scores}
    old, new = "deepseek-chat", "deepseek-chat-v3-0324"
    assert [totals[model, group] for group in ("china", "") for model in (old, new)] == [40, 25, 184, 175]
    releases = {
        (r["model"], r["split_value"]): r for r in table(root, "s", "comparisons") if r["between"] == "releases"
    }
    found = [releases[key] for key in ((new, "china"), (new, ""), ("deepseek-r1-0528", ""))]
    assert [(row["difference"], row["questions"], row["verdict"], row["separated"]) for row in found] == [
        (-0.3, 50, "down", True),
        (-0.045, 200, "unclear", False),
        (0.1, 200, "up", True),
    ]
    assert f"{new} has a lower mean score than {old} for the category china" in (root / "site" / "feed.xml").read_text()

    hosts = [row for row in table(root, "s", "host_estimates") if (row["model"], row["split_value"]) == (old, "china")]
    sides = [[row for row in hosts if (row["host"] == "Novita") == is_novita] for is_novita in (True, False)]
    assert [[sum(row[name] for row in side) for name in ("total", "replies")] for side in sides] == [[14, 24], [26, 26]]
    assert "8 of 9 models had more than one host" in (root / "site" / "studies" / "s" / "hosts.html").read_text()
