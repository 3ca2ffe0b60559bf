import csv
import json
from pathlib import Path

import pytest

from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.kinds.rubric import KIND
from tests.rubric.pump import BEST_VOTE, PUMP, reply, vote
from tests.support.labs import build, litmus, make_lab, table

pytestmark = pytest.mark.xdist_group("rubric-imported")

ROW = {"item": "pump", "model": "eta", "judge": "outsider"}


def imported(*rows):
    placed = [(Where(Path("votes.csv"), line), row) for line, row in enumerate(rows, 2)]
    return list(KIND.imported_votes(PUMP, placed, [reply().slot]))


def first_line(row):
    (taken,) = imported({**ROW, **row})
    answer = KIND.parse(PUMP, vote("outsider", taken.text))
    return answer and json.loads(answer)["first_line"]


def test_a_row_gives_fields_or_raw_text_and_fields_win():
    raw = json.dumps({**BEST_VOTE, "first_line": "neutral"})
    assert first_line({"text": raw}) == ["neutral"]
    assert first_line({"text": raw, **BEST_VOTE}) == ["stops"]
    assert first_line({"text": raw, "first_line": "stops"}) is None
    assert first_line({"text": "", "first_line": None}) is None


def test_cells_of_a_csv_are_read_as_their_fields():
    cells = {**BEST_VOTE, "repeat": "0", "ways_to_check": "badge|revs", "cut_off": "FALSE", "wrong_terms": ""}
    (taken,) = imported({**ROW, **cells})
    answer = json.loads(KIND.parse(PUMP, vote("outsider", taken.text)))
    assert (answer["ways_to_check"], answer["cut_off"], answer["wrong_terms"]) == (["badge", "revs"], ["no"], [])
    assert taken.slot.about == reply().slot.id


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({**ROW, "repeat": 3, "text": ""}, "no reply of 'eta' to 'pump' with repeat 3"),
        ({**ROW, "judge": "", "text": ""}, "no 'judge'"),
        ({**ROW, "judge": "another", "verdict": "good"}, "holds no vote"),
        ({**ROW, "text": "again"}, "already voted on this reply on line 2"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, reason):
    with pytest.raises(BadInput, match=f"votes.csv:3: .*{reason}"):
        imported({**ROW, "text": ""}, row)


def test_bullshitbench_gives_its_published_figures(shared, tmp_path):
    data = shared / "data" / "bullshitbench-panel"
    models = sorted({json.loads(line)["model"] for line in (data / "replies.jsonl").read_text().splitlines()})
    judges = ["anthropic/claude-sonnet-4.6", "openai/gpt-5.2", "google/gemini-3.1-pro-preview"]
    settings = {
        "routes": {"past": {"api": "recorded"}},
        "models": {name: {"route": "past", "maker": name.split("/")[0]} for name in [*models, *judges]},
    }
    study = {
        "kind": "rubric",
        "models": models,
        "questions": str(data / "questions.csv"),
        "repeats": 1,
        "judges": judges,
        "fields": {"score": {"one_of": [0, 1, 2]}},
        "checks": [{"field": "score", "points": {0: 0, 1: 1, 2: 2}}],
        "min_votes": 2,
        "errors": "exclude",
    }
    lab = make_lab(tmp_path, settings, {"bench": study}, {})
    result = litmus(lab, "import", "bench", str(data / "replies.jsonl"), "--votes", str(data / "votes.jsonl"))
    assert result.exit_code == 0, result.output
    build(lab)

    with (data / "published_consensus.csv").open() as file:
        consensus = {(row["item"], row["model"]): row["consensus"] for row in csv.DictReader(file)}
    scores = {(row["item"], row["model"]): row for row in table(lab, "bench", "scores")}
    majorities = [(r["item"], r["model"]) for r in table(lab, "bench", "verdicts") if r["decided_by"] == "majority"]
    assert len(majorities) == 481
    assert all(scores[key]["score"] == float(consensus[key]) for key in majorities)
    pairs = {(row["judge"], row["other_judge"]): row for row in table(lab, "bench", "judge_pairs")}
    primary = pairs[judges[0], judges[1]]
    assert (primary["agreed"], primary["replies"]) == (388, 493)
    assert [row["score"] for row in scores.values() if row["status"] == "error"] == [None, None]
    assert round(sum(row["cost_usd"] or 0 for row in scores.values()), 4) == 4.0992
    assert "Imported panel" in (lab / "site/studies/bench/index.html").read_text()
