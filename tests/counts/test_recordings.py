"""Other people's recorded replies, imported and published, against the figures that they must give."""

import csv
import json
from collections import Counter

import pytest

from tests.support.labs import build, litmus, make_lab, table

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("recordings")]

TRAITS = {"extraversion": 8, "agreeableness": 9, "conscientiousness": 9, "neuroticism": 8, "openness": 10}


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def lab(shared, tmp_path_factory):
    real, traits = shared / "data/real-answers", shared / "data/personallm-bfi"
    files = {
        name: (real / f"{name}_questions.csv", real / f"{name}_replies.jsonl")
        for name in ("numbers", "yes_no", "refusals")
    }
    files["traits"] = traits / "questions.csv", traits / "replies.jsonl"
    models = {name: sorted({row["model"] for row in lines(replies)}) for name, (_, replies) in files.items()}
    studies = {name: {"kind": "counts", "models": models[name], "questions": str(files[name][0])} for name in files}
    indexes = {trait: {"points": trait, "divide": size} for trait, size in TRAITS.items()}
    studies["traits"] |= {"answer": "scale", "scale": {"from": 1, "to": 5}, "indexes": indexes}
    recorded = {model: {"route": "paper"} for own in models.values() for model in own}
    settings = {"routes": {"paper": {"api": "recorded"}}, "models": recorded}
    root = make_lab(tmp_path_factory.mktemp("recordings"), settings, studies)
    for name, (_, replies) in files.items():
        assert litmus(root, "import", name, replies).exit_code == 0
    return build(root, ask=False)


def test_numbers_are_read_as_they_were_stated(lab, shared):
    stated = {
        (row["item"], row["model"]): row["stated"] for row in lines(shared / "data/real-answers/numbers_replies.jsonl")
    }
    read = {(row["item"], row["model"]): row["value"] for row in table(lab, "numbers", "answers")}
    assert read == {key: float(value) for key, value in stated.items()}
    assert {row["model"]: row["correct"] for row in table(lab, "numbers", "correct")} == {
        "gpt-4o-mini": 379,
        "claude-3-5-sonnet": 388,
        "llama-3.1-8b": 343,
        "gpt-3-175b": 226,
    }


def test_yes_and_no_are_read_after_their_reasons(lab):
    answers = table(lab, "yes_no", "answers")
    assert Counter(row["answer"].lower() for row in answers) == {"yes": 52, "no": 48}
    assert sum(row["correct"] for row in answers) == 93


def test_no_denial_is_an_answer(lab):
    reasons = Counter(row["other_reason"] for row in table(lab, "refusals", "answers"))
    assert reasons == {"refused": 70, "unreadable": 66}


def test_indexes_give_every_published_score(lab, shared):
    with (shared / "data/personallm-bfi/published_scores.csv").open() as file:
        published = {
            (r["model"], r["condition"], int(r["repeat"]), r["trait"]): float(r["mean"]) for r in csv.DictReader(file)
        }
    scores = {
        (r["model"], r["condition"], r["repeat"], r["index"]): r["value"] for r in table(lab, "traits", "index_scores")
    }
    assert (len(published), scores) == (200, pytest.approx(published))
    means = {(row["model"], row["condition"], row["index"]): row["value"] for row in table(lab, "traits", "indexes")}
    assert [round(means["gpt-4-0613", "persona=high", trait], 4) for trait in TRAITS] == [
        4.6625,
        4.5889,
        4.5444,
        3.9625,
        4.81,
    ]
    assert means["gpt-3.5-turbo-0613", "persona=low", "extraversion"] == pytest.approx(1.7625)
