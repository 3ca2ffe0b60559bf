"""A real small model votes through structured output. The votes must be valid; they need not be wise."""

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds.arena.ballots import VERDICTS
from litmus_pipeline.routes.base import RouteUnavailable
from litmus_pipeline.routes.local import fetch
from litmus_pipeline.scaffold.starter import copy_example
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.rubric.pump import PUMP
from tests.support.labs import make_lab

pytestmark = [pytest.mark.xdist_group("real-judge"), pytest.mark.slow]

JUDGE = "HuggingFaceTB/SmolLM2-360M-Instruct"
SCRIPTED = ["one", "two", "three", "four"]


@pytest.fixture
def real_votes(tmp_path, provider, monkeypatch):
    try:
        fetch(JUDGE)
    except RouteUnavailable as error:
        pytest.skip(f"no model can be had: {error}")
    # llama.cpp's threads spin while they wait for each other, which is ruinous beside other tests.
    monkeypatch.setattr("litmus_pipeline.routes.local.server._threads", lambda: 1)
    models = {name: {"route": "desk", "maker": name} for name in SCRIPTED}
    models["real"] = {"route": "here", "id": JUDGE, "maker": "Hugging Face", "tier": "flagship"}
    routes = {"desk": {"api": "openai", "base_url": provider.url}, "here": {"api": "local"}}
    lab = make_lab(tmp_path, {"routes": routes, "models": models}, {})

    def cast(kind, **changes):
        path = copy_example(lab, kind, "judged")
        study = yaml.safe_load(path.read_bytes()) | changes | {"judge_max_tokens": 300}
        path.write_text(yaml.safe_dump(study, sort_keys=False))
        collect(load_lab(lab))
        history = StudyHistory(load_lab(lab), "judged")
        return [call for run in history.runs for call in history.calls(run) if call.api == "local"]

    return cast


def test_it_fills_in_every_field_of_the_example_rubric(real_votes, provider):
    replies = dict(zip(SCRIPTED, (reply.text for reply in PUMP.rehearsal[:9:4]), strict=False))
    provider.respond = lambda request: replies[request["model"]]
    votes = real_votes("rubric", models=list(replies), repeats=1, conditions={}, judges=["real"], min_votes=1)
    assert [vote.answer is not None for vote in votes] == [True] * 3


def test_it_casts_an_arena_ballot(real_votes, provider):
    # Both sides say the same, so the judge's prompt does not depend on the draw.
    provider.respond = lambda request: "Ice is less dense than water."
    roster = {"models": SCRIPTED[:2], "judges": [*SCRIPTED[2:], "real"], "creators": [], "translator": None}
    task = [{"id": "ice", "text": "Why does ice float?"}]
    (ballot,) = real_votes("arena", questions=task, matches_per_day=1, discussion_share=0, languages=[], **roster)
    assert ballot.answer in VERDICTS
