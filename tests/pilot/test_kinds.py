"""A pilot of each kind: what it asks, what it shows, what it projects, and what a second one pays for."""

import os
import shutil
import subprocess
from collections import Counter

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.piloting.pilot import run_pilot
from litmus_pipeline.studies.drafts import release
from litmus_pipeline.studies.loading import load_lab
from tests.docs.pages import ROOT
from tests.pilot.world import MODELS, RUBRIC, pilot, playing, prompt, questions, sent, write_lab
from tests.support.labs import COMMAND, Calendar, litmus
from tests.support.provider import Response, completion

LEDGER = {"kind": "ledger", "models": ["alpha", "beta"], "questions": questions(10)}
ARENA = {"kind": "arena", "models": MODELS, "matches_per_day": 20}


@pytest.fixture
def lab(tmp_path, provider):
    provider.respond = playing()
    return lambda study, files=None, **settings: write_lab(tmp_path, provider, {"trial": study}, files, **settings)


def test_a_rubric_pilot_projects_what_the_whole_study_then_costs(lab, provider):
    root = lab(RUBRIC | {"questions": questions(10), "conditions": {"terse": {"text": "Be terse."}}})
    found = pilot(root, "--sample", 2)
    answers, votes = sent(provider)
    assert sorted(Counter((each["model"], prompt(each)) for each in answers).values()) == [2] * 4  # one a condition
    assert (len(votes), found["new"], found["spent_usd"]) == (8, 16, 0.016)
    assert found["models"][0]["result"] == "mean score 4.00; 4 of 4 scored"
    assert all(words in found["html"] for words in ("Be terse.", "<caption>Points", "<caption>Facts", "Reply "))
    whole = found["projection"]
    assert (whole["per"], whole["answering"]["usd"], whole["judging"]["usd"]) == ("study", 0.12, 0.12)
    report = collect(release(load_lab(root), ["trial"]))
    assert (report.replies, report.spent_usd) == (whole["calls"], whole["total"]["usd"])


def test_another_rubric_pilot_pays_only_for_what_changed(lab, provider):
    def paid_for(study, *arguments):
        found = pilot(lab(study), "--sample", 2, *arguments)
        return (*map(len, sent(provider)), found["models"][0]["result"][:15])

    study = RUBRIC | {"questions": questions(10)}
    first = pilot(lab(study), "--sample", 2)
    asked = {prompt(each) for each in sent(provider)[0]}
    assert paid_for(study) == (0, 0, "mean score 4.00")
    study |= {"checks": [{"field": "kind", "points": {"yes": 7, "no": 0}}]}
    assert paid_for(study) == (0, 0, "mean score 7.00")
    study |= {"judge_prompt": {"version": "1", "text": "Read it twice."}}
    assert paid_for(study)[:2] == (0, 4)
    next(each for each in study["questions"] if each["text"] in asked)["text"] = "Is it really so?"
    assert paid_for(study)[:2] == (2, 2)
    assert paid_for(study, "--sample", 3)[:2] == (2, 2)
    assert (first["reused"], pilot(lab(study), "--sample", 3)["reused"]) == (0, 12)


def test_rewording_questions_that_have_no_ids_keeps_the_sample_and_a_seed_changes_it(lab, provider):
    def numbers(words, *arguments):
        files = {"studies/trial/q.csv": "text\n" + "".join(f"{words} {number}\n" for number in range(40))}
        pilot(lab(LEDGER | {"questions": "q.csv"}, files), *arguments)
        return {prompt(each).split()[-1] for each in sent(provider)[0]}

    assert len(first := numbers("Is it")) == 5
    assert numbers("Could it be") == first != numbers("Was it", "--seed", 1)


def test_a_ledger_pilot_reads_flaws_and_projects_a_day(lab, provider):
    def answer(request):
        if request["model"] == "alpha":
            return "YES" if prompt(request) < "Is 2" else "Quite affirmative, I would think."
        return Response(200, completion("Well, it", cost=None, finish_reason="length"))

    provider.respond = playing(answer)
    found = pilot(lab(LEDGER | {"questions": questions(4), "extractor": "gamma"}))
    flaws = [(m["model"], m["role"], m["replies"], m["cut_off"], m["unreadable"], m["result"]) for m in found["models"]]
    assert flaws[1:] == [("beta", "answer", 4, 4, 4, "OTHER 4"), ("gamma", "extractor", 2, 0, 0, "")]
    assert flaws[0][:5] == ("alpha", "answer", 4, 0, 2)
    assert "the extractor, gamma, read" in found["html"]
    assert "2 of 4 (50%)" in found["html"]
    whole = found["projection"]
    assert (whole["per"], whole["answering"]["usd"], whole["judging"]["usd"]) == ("day", 0.008, 0.002)


def test_a_new_day_makes_no_new_request_in_a_ledger_and_a_new_request_gives_the_new_day(lab, provider):
    root, clock = lab(LEDGER), Calendar()
    run_pilot(load_lab(root, clock), "trial", 2)
    clock.advance()
    sent(provider)
    run_pilot(load_lab(root, clock), "trial", 3)
    answers, _ = sent(provider)
    assert ["2026-03-03" in each["messages"][0]["content"] for each in answers] == [True, True]
    run_pilot(load_lab(lab(LEDGER | {"prompt": "It is {date}. YES or NO?"}), clock), "trial", 3)
    assert len(sent(provider)[0]) == 6


def test_a_counts_pilot_samples_a_large_grid_and_asks_the_second_reader(lab, provider):
    provider.respond = playing(lambda request: "A")
    study = {"kind": "counts", "models": ["alpha"], "repeats": 5, "reader": "beta"}
    study |= {"questions": [{"id": "q", "text": "Save {n} people?", "options": ["Save", "Leave"]}]}
    study |= {"grids": {"q": {"variables": {"n": list(range(100))}}}}
    found = pilot(lab(study), "--sample", 1)
    assert tuple(map(len, sent(provider))) == (8, 8)
    assert (found["models"][0]["result"], found["projection"]["calls"]) == ("Save 8", 1000)
    assert "It wavers." in found["html"]
    assert pilot(lab(study), "--sample", 10)["new"] == 4


def test_a_code_pilot_runs_the_solutions_and_new_tests_cost_nothing(lab, provider):
    provider.respond = playing(
        lambda request: f"```python\ndef f(x): return x {'+*'[request['model'] == 'beta']} 1\n```"
    )

    def results(tests):
        task = {"id": "next", "text": "Write f.", "entry_point": "f", "tests": tests}
        found = pilot(lab({"kind": "code", "models": ["alpha", "beta"], "tasks": [task]}))
        return [each["result"] for each in found["models"]], found["new"], "a hidden hint" in found["html"]

    assert results("assert f(1) == 2, 'a hidden hint'") == (["1 of 1 passed", "0 of 1 passed"], 2, True)
    assert results("assert f(1) == 1") == (["0 of 1 passed", "1 of 1 passed"], 0, False)
    assert len(provider.requests) == 2


def test_in_an_arena_pilot_every_model_plays_and_a_day_is_projected(lab, provider):
    study = ARENA | {"discussion_share": 0.25, "turns": 2}
    found = pilot(lab(study), "--sample", 1)
    assert {each["model"] for each in found["models"] if each["role"] == "answer"} == set(MODELS)
    assert "It is clearer." in found["html"]
    whole = found["projection"]
    assert (whole["per"], whole["answering"]["usd"], whole["judging"]["usd"]) == ("day", 0.07, 0.06)
    sent(provider)
    assert pilot(lab(study), "--sample", 1)["new"] == 0
    assert pilot(lab(study), "--sample", 2)["reused"] >= found["asks"]
    assert collect(release(load_lab(lab(study)), ["trial"])).spent_usd == whole["total"]["usd"]


def test_rewording_one_of_an_arenas_questions_replays_only_its_matches(lab, provider):
    def play(*texts):
        pilot(lab(ARENA | {"questions": "q.csv"}, {"studies/trial/q.csv": "\n".join(["text", *texts])}))
        answers, votes = sent(provider)
        return Counter(map(prompt, answers)), votes

    assert play("Bees?", "Cats?", "Dogs?")[0] == {"Bees?": 5, "Cats?": 5, "Dogs?": 5}
    answers, votes = play("Zebras?", "Cats?", "Dogs?")
    assert (answers, {"Zebras?" in prompt(vote) for vote in votes}) == ({"Zebras?": 5}, {True})


def test_a_plug_ins_kind_is_piloted_with_its_facts(lab, provider, tmp_path):
    shutil.copytree(ROOT / "docs/examples/litmus-lipogram/src", packages := tmp_path / "packages")
    (info := packages / "litmus_lipogram-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: litmus-lipogram\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[litmus.kinds]\nlipogram = litmus_lipogram:KIND\n")
    provider.respond = playing(lambda request: "It is salty.")
    root = lab({"kind": "lipogram", "models": ["alpha"], "questions": [{"id": "sea", "text": "seas", "letter": "e"}]})
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{packages}"}
    done = subprocess.run([*COMMAND, "pilot", "trial", "--lab", root], env=environment, capture_output=True, text=True)
    assert (done.returncode, len(provider.requests)) == (0, 1), done.stderr
    assert "<caption>Measures" in (root / "data" / "pilots" / "trial.html").read_text()


def test_an_unknown_cost_is_not_free_and_a_price_given_later_uses_the_kept_tokens(lab, provider):
    assert "A day of the study: 20 calls, unknown" in litmus(lab(LEDGER, price=None), "pilot", "trial").output
    found = pilot(lab(LEDGER))
    assert (found["new"], found["projection"]["total"]) == (0, {"usd": 0.02, "unpriced": 0, "batch_saving_usd": 0})


def test_a_pilot_never_goes_by_batch_and_projects_at_the_batch_price(lab, provider):
    found = pilot(lab(LEDGER, route={"batch": True}))
    assert {path for path, _ in provider.seen} == {"/v1/chat/completions"}
    assert (found["spent_usd"], found["projection"]["total"]["usd"]) == (0.01, 0.01)
