import json

import pytest

from litmus_pipeline.errors import BadInput
from tests.importing.kitchen import calls, record_of, save, take
from tests.support.labs import litmus

VOTE = {
    "item": "soup",
    "model": "alpha",
    "judge": "outsider",
    "First-Line": "good",
    "faults": "long|rude",
    "best": "No",
}
BALLOT = {"item": "soup", "judge": "gamma", "first": "alpha", "second": "beta", "verdict": "First"}


@pytest.fixture
def replies(tmp_path):
    return save(tmp_path / "r.csv", "item,model,text,asked_at\nsoup,alpha,No,2025-03-04\nsoup,beta,Yes,2025-03-05\n")


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "json", "jsonl"])
def test_a_vote_is_read_from_its_columns_and_filed_with_its_reply(root, replies, tmp_path, ending):
    rows = [VOTE, VOTE | {"model": "beta", "judge": "stranger", "faults": "", "best": ""}]
    summary = take(root, "rubric", replies, save(tmp_path / f"v.{ending}", rows))
    assert (summary.votes, summary.invalid) == (2, [])
    votes = calls(root, "rubric", "judge")
    assert [json.loads(vote.answer) for vote in votes] == [
        {"First-Line": ["good"], "faults": ["long", "rude"], "best": ["No"]},
        {"First-Line": ["good"], "faults": [], "best": []},
    ]
    assert [(vote.about, vote.run) for vote in votes] == [(reply.id, reply.run) for reply in calls(root, "rubric")]


def test_votes_may_follow_their_replies_and_are_added_once(root, replies, tmp_path):
    take(root, "rubric", replies)
    summary = take(root, "rubric", replies, save(tmp_path / "v.csv", [VOTE]))
    assert (summary.replies, summary.votes, summary.runs) == (0, 1, [])
    before = record_of(root)
    assert take(root, "rubric", replies, tmp_path / "v.csv").known == 3
    with pytest.raises(BadInput, match="already holds another vote"):
        take(root, "rubric", replies, save(tmp_path / "v.csv", [VOTE | {"First-Line": "bad"}]))
    assert record_of(root) == before


def test_an_invalid_vote_is_kept_and_pointed_out(root, replies, tmp_path):
    votes = save(tmp_path / "v.csv", [VOTE, VOTE | {"judge": "stranger", "First-Line": "splendid"}])
    output = litmus(root, "import", "rubric", replies, "--votes", votes).output
    assert "Kept 1 invalid vote" in output
    assert "v.csv:3" in output
    assert [vote.answer is None for vote in calls(root, "rubric", "judge")] == [False, True]


def test_ballots_in_both_orders_are_two_votes(root, replies, tmp_path):
    rows = [BALLOT, BALLOT | {"first": "beta", "second": "alpha", "verdict": "tie"}]
    take(root, "arena", replies, save(tmp_path / "v.csv", rows))
    assert sorted(vote.answer for vote in calls(root, "arena", "judge")) == ["first", "tie"]


@pytest.mark.parametrize(
    ("study", "rows", "words"),
    [
        ("rubric", [VOTE, VOTE | {"item": "pluto"}], "v.csv:3: there is no reply"),
        ("rubric", [VOTE, VOTE], "v.csv:3: .* on line 2"),
        (
            "rubric",
            [{name: VOTE[name] for name in VOTE if name != "best"}],
            "v.csv:2: no vote in this file can be read",
        ),
        ("arena", [BALLOT, BALLOT | {"verdict": "both"}], "v.csv:3: unknown verdict"),
        ("arena", [BALLOT, BALLOT], "v.csv:3: .* on line 2"),
        ("ledger", [VOTE], "a ledger study has no votes"),
    ],
)
def test_a_bad_vote_keeps_the_replies_out_too(root, replies, tmp_path, study, rows, words):
    with pytest.raises(BadInput, match=words):
        take(root, study, replies, save(tmp_path / "v.csv", rows))
    assert record_of(root) == {}
