"""The shipped example with 32 models, against a provider on loopback."""

import json
import shutil
from collections import Counter

import pytest
import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.rubric.pump import BEST_VOTE, EXAMPLE, PUMP
from tests.site.viewer import selected
from tests.support.labs import build, litmus, make_lab, table
from tests.support.provider import Provider, Response, completion

pytestmark = [pytest.mark.xdist_group("rubric-full-size"), pytest.mark.slow]

MODELS = [f"contestant-{number:02}" for number in range(32)]
JUDGES = MODELS[:5]
SKILL = "check-the-premise"
BEST, CARELESS = PUMP.rehearsal[0], PUMP.rehearsal[6]
BAFFLING = "<script>alert(95)</script>"
BAFFLER = MODELS[-1]
VOTERS_MARK = "private-reasoning"


class World:
    """Even models are careful, and odd ones only with the skill. Two of one model's replies baffle the judges."""

    def __init__(self):
        self.baffling = iter([BAFFLING] * 2)

    def __call__(self, request):
        model, messages = request["model"], request["messages"]
        if "response_format" in request:
            return self.vote(messages[-1]["content"])
        number, has_skill = MODELS.index(model), len(messages) == 2
        text = BEST.text if has_skill or number % 2 == 0 else CARELESS.text
        if model == BAFFLER and not has_skill:
            text = next(self.baffling, text)
        return Response(200, completion(text, model, cost=(number + 1) / 1000))

    def vote(self, shown):
        if BAFFLING in shown:
            return '{"why": "hard to say"}'
        return json.dumps({"why": VOTERS_MARK, **(CARELESS.vote if CARELESS.text.strip() in shown else BEST_VOTE)})


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    with Provider(World()) as provider:
        settings = {
            "routes": {"desk": {"api": "openai", "base_url": provider.url, "concurrency": 16}},
            "models": {name: {"route": "desk", "maker": f"maker-of-{name}"} for name in MODELS},
        }
        lab = make_lab(tmp_path_factory.mktemp("pump"), settings, {}, {})
        shutil.copytree(EXAMPLE, lab / "studies/pump")
        study = yaml.safe_load((EXAMPLE / "study.yaml").read_text()) | {"models": MODELS, "judges": JUDGES}
        (lab / "studies/pump/study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
        assert "would make 1,920 calls" in litmus(lab, "check").output
        yield build(lab), provider


def board(lab):
    return {(row["condition"], row["model"]): row for row in table(lab, "pump", "board")}


def test_it_makes_exactly_1920_calls_and_then_none(ran):
    lab, provider = ran
    collect(load_lab(lab))
    assert Counter("response_format" in request for request in provider.requests) == {False: 320, True: 1600}


def test_no_judge_is_told_a_model_a_condition_or_another_vote(ran):
    asked = [request for request in ran[1].requests if "response_format" in request]
    assert Counter(request["model"] for request in asked) == dict.fromkeys(JUDGES, 320)
    assert {request["temperature"] for request in asked} == {0}
    sent = {json.dumps({**request, "model": ""}) for request in asked}
    assert len(sent) == 3  # one for each distinct reply, whoever gave it and under whatever condition
    for secret in ("contestant", "maker-of", SKILL, PUMP.conditions[SKILL].text[:40], VOTERS_MARK):
        assert not any(secret in request for request in sent)


def test_contestants_get_the_skill_without_its_front_matter_and_no_temperature(ran):
    asked = [request for request in ran[1].requests if "response_format" not in request]
    systems = Counter(request["messages"][0]["content"][:17] for request in asked if len(request["messages"]) == 2)
    assert systems == {"Before you answer": 160}
    assert not any("temperature" in request for request in asked)


def test_the_board_has_means_deltas_and_the_frontier(ran):
    rows = board(ran[0])
    assert len(rows) == 64
    careful, careless = rows["", MODELS[0]], rows["", MODELS[1]]
    assert (careful["rank"], careful["mean"], careful["headline"]) == (1, 10, 5)
    # Five replies each cannot separate one pair among 496, so only the place tells these two apart.
    assert (careless["rank"], careless["place"] > 16, careless["mean"], careless["headline"]) == (1, True, 2.5, 0)
    assert [(rows[SKILL, m]["delta"], rows[SKILL, m]["change"]) for m in MODELS[:2]] == [(0, "flat"), (7.5, "up")]
    assert {row["model"] for row in table(ran[0], "pump", "frontier") if row["on_frontier"]} == {MODELS[0]}


def test_replies_with_too_few_votes_are_shown_as_unscored(ran):
    lab = ran[0]
    assert (board(lab)["", BAFFLER]["scored"], board(lab)["", BAFFLER]["mean"]) == (3, 2.5)
    assert "3 of 5 scored" in (lab / "site/studies/pump/index.html").read_text()
    card = (lab / f"site/studies/pump/cards/1/desk/{BAFFLER}.html").read_text()
    calls = selected(lab / "site", "studies/pump/index.html", "replies.html?role=judge")
    assert sum(call.get("fact.Vote") == "invalid" for call in calls) >= 10
    assert any(BAFFLING in call["text"] for call in selected(lab / "site", "studies/pump/index.html", "replies.html"))
    assert BAFFLING not in card


def test_the_site_shows_the_prompt_the_skill_and_the_panel(ran):
    lab = ran[0]
    page = (lab / "site/studies/pump/rubric.html").read_text()
    assert "Give no credit for tone" in page
    assert "Before you answer" in page
    judges = table(lab, "pump", "judges")
    assert {(row["valid"], row["invalid"], row["own_compared"]) for row in judges} == {(318, 2, 10 * len(PUMP.fields))}
    assert "318 of 318 (100%)" in (lab / "site/studies/pump/panel.html").read_text()


def test_new_points_rescore_with_no_call(ran, tmp_path):
    lab = shutil.copytree(ran[0], tmp_path / "lab")
    study = lab / "studies/pump/study.yaml"
    study.write_text(study.read_text().replace("stops: 4", "stops: 2"))
    build(lab)
    assert (board(lab)["", MODELS[0]]["mean"], len(ran[1].requests)) == (8, 1920)
