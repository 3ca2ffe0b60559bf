"""An imported arena in two pools, whose judge always takes the longer reply."""

import json

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, make_lab, table

POOLS = [("wordy-1", "curt-1"), ("wordy-2", "curt-2"), ("wordy-3", "curt-3")]


def test_the_front_page_shows_each_pool_and_a_judges_leaning_to_length_is_published(tmp_path):
    models, items = [model for pool in POOLS for model in pool], [f"q{number}" for number in range(12)]
    lab = {"routes": {"past": {"api": "recorded"}}, "models": {name: {"route": "past"} for name in [*models, "j"]}}
    study = {
        "kind": "arena",
        "models": models,
        "judges": ["j"],
        "min_votes": 1,
        "questions": [{"id": q, "text": q} for q in items],
    }
    root = make_lab(tmp_path, lab, {"s": study})
    replies = [{"item": q, "model": name, "text": "Well. " * len(name)} for q in items for name in models]
    votes = [
        {"item": q, "judge": "j", "first": sides[0], "second": sides[1], "verdict": verdict}
        for q in items
        for pool in POOLS
        for sides, verdict in ((pool, "first"), (pool[::-1], "second"))
    ]
    for name, rows in (("replies", replies), ("votes", votes)):
        (root / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    import_files(load_lab(root), "s", root / "replies.jsonl", root / "votes.jsonl")
    build(root, ask=False)

    front = (root / "site/index.html").read_text("utf-8")
    assert [name for name in [*models, "Pool 3"] if name not in front] == []
    assert {(row["model"], row["other_model"], row["verdict"]) for row in table(root, "s", "comparisons")} == {
        (*pool, "ahead") for pool in POOLS
    }
    [judge] = table(root, "s", "judges")
    assert (judge["leans"], judge["prefers"], judge["chose_longer"], judge["unequal"]) == (None, "longer", 72, 72)
