"""Ranks, ties and a skill's change, on a board that two routes share."""

import json

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, litmus, make_lab, table

pytestmark = pytest.mark.xdist_group("rubric-claims")

# By model and condition: the score of each of 20 questions.
SCORES = {
    ("best", ""): [2] * 18 + [1] * 2,
    ("best", "skill"): [1] + [2] * 19,
    ("close", ""): [1] * 3 + [2] * 17,
    ("poor", ""): [0, 1] * 10,
    ("poor", "skill"): [1, 1, 1, 2] * 5,
    ("apart", ""): [0] * 20,
}
ROUTES = {"best": "one", "close": "two", "poor": "one", "apart": "three"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    shared = {"api": "recorded", "board": "plain"}
    lab = {
        "routes": {"one": shared, "two": dict(shared), "three": {"api": "recorded"}},
        "models": {model: {"route": route} for model, route in ROUTES.items()},
    }
    study = {
        "kind": "rubric",
        "models": list(ROUTES),
        "questions": [{"id": f"q{number}", "text": f"{number}?"} for number in range(20)],
        "conditions": {"skill": {"text": "Take care."}},
        "min_votes": 1,
        "fields": {"grade": {"one_of": [0, 1, 2]}},
        "checks": [{"field": "grade", "points": {"1": 1, "2": 2}}],
    }
    root = make_lab(tmp_path_factory.mktemp("claims"), lab, {"s": study})
    rows = [
        ({"item": f"q{number}", "model": model, "condition": condition, "repeat": 0}, score)
        for (model, condition), scores in SCORES.items()
        for number, score in enumerate(scores)
    ]
    (root / "r.jsonl").write_text("".join(json.dumps(key | {"text": "Hm."}) + "\n" for key, _ in rows))
    (root / "v.jsonl").write_text("".join(json.dumps(key | {"judge": "j", "grade": n}) + "\n" for key, n in rows))
    import_files(load_lab(root), "s", root / "r.jsonl", root / "v.jsonl")
    return build(root, ask=False)


def test_routes_of_one_board_are_ranked_together_and_a_tie_says_with_whom(root):
    board = [
        (r["board"], r["model"], r["rank"], r["tied_with"]) for r in table(root, "s", "board") if not r["condition"]
    ]
    assert board == [
        ("plain", "best", 1, "close"),
        ("plain", "close", 1, "best"),
        ("plain", "poor", 3, None),
        ("three", "apart", 1, None),
    ]
    pairs = {(r["model"], r["other_model"]): r for r in table(root, "s", "comparisons") if not r["condition"]}
    assert {pair: row["verdict"] for pair, row in pairs.items()} == {
        ("best", "close"): "unclear",
        ("best", "poor"): "ahead",
        ("close", "poor"): "ahead",
    }
    assert pairs["best", "poor"]["low"] < pairs["best", "poor"]["difference"] == 1.4 < pairs["best", "poor"]["high"]


def test_a_skill_is_up_only_by_a_test(root):
    changes = {row["model"]: (row["delta"], row["change"]) for row in table(root, "s", "board") if row["condition"]}
    assert changes == {"best": (0.05, "unclear"), "poor": (0.75, "up")}


def test_a_panel_of_one_agrees_with_nobody(root):
    assert {(row["facts_agreed"], row["agreed_low"]) for row in table(root, "s", "board")} == {(None, None)}
    assert table(root, "s", "unanimity") == []
    assert "100%" not in (root / "site/studies/s/panel.html").read_text()


def test_check_says_what_the_study_could_detect(root):
    output = " ".join(litmus(root, "check").output.split())
    assert "s: could detect a difference of about 0.42 points out of 2 in mean score" in output
    assert "up to 0.93" in output


@pytest.mark.parametrize(
    "routes",
    [
        {"a": {"api": "simulated", "board": "b"}},
        {"a": {"api": "claude-code", "board": "b"}},
        {"a": {"api": "openai", "board": "b"}, "b": {"api": "simulated"}},
    ],
)
def test_only_plain_routes_share_a_board(tmp_path, routes):
    with pytest.raises(BadInput, match=r"litmus.yaml:4: .*(ranked apart|not on this board)"):
        load_lab(make_lab(tmp_path, {"routes": routes}, {}))
