"""The bill: every charge once, under its month, study, model and role, and the total that the caps count."""

import json
from datetime import UTC, datetime

import pytest

import litmus_pipeline
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.drafts import release
from litmus_pipeline.studies.loading import load_lab
from tests.pilot.world import PRICE, RUBRIC, pilot, playing, questions, write_lab
from tests.support.labs import Calendar, litmus, make_lab
from tests.support.provider import Response, completion, too_long

COUNTS = {"kind": "counts", "models": ["alpha"], "repeats": 1, "questions": questions(2)}


def status(root):
    return json.loads(litmus(root, "status", "--json").stdout)


def test_judges_pilots_canaries_and_dropped_runs_add_up_to_what_was_charged_and_capped(tmp_path, provider):
    studies = {"old": COUNTS, "long": COUNTS | {"questions": questions(1)}}
    studies["trial"] = RUBRIC | {"models": ["alpha"], "repeats": 1, "questions": questions(3)}
    root = write_lab(tmp_path, provider, studies)
    provider.respond = playing()
    collect(load_lab(root, Calendar(datetime(2026, 3, 31, 23, tzinfo=UTC))), ["old"])
    assert litmus(root, "drop", "old-2026-03-31-1", "--reason", "A trial.").exit_code == 0
    pilot(root, "--sample", 1)
    collect(release(load_lab(root), ["trial"]), ["trial"])
    provider.respond = too_long
    collect(load_lab(root), ["long"])

    bill, now = litmus_pipeline.open_lab(root).bill(), f"{datetime.now(UTC):%Y-%m}"
    assert bill[["month", "study", "model", "role", "pilot", "calls", "cost_usd"]].to_numpy().tolist() == [
        ["2026-03", "old", "alpha", "answer", False, 2, 0.002],
        [now, "", "alpha", "probe", False, 1, 0.001],
        [now, "long", "alpha", "answer", False, 1, 0],
        [now, "trial", "alpha", "answer", False, 3, 0.003],
        [now, "trial", "alpha", "answer", True, 1, 0.001],
        [now, "trial", "gamma", "judge", False, 3, 0.003],
        [now, "trial", "gamma", "judge", True, 1, 0.001],
    ]
    found = status(root)
    assert found["bill"]["rows"] == bill.to_dict("records")
    assert (found["spent_usd"], found["spent_today_usd"]) == (0.011, 0.009)
    assert litmus_pipeline.open_lab(root).check().month.spent.usd == found["bill"]["months"][now]["cost_usd"] == 0.009
    text = litmus(root, "status").stdout
    assert all(words in text for words in ("judge (pilot)", "Spent in 2026-03: $0.0020.", "In all: $0.0110."))


def test_unknown_reserved_and_simulated_dollars_are_told_apart(tmp_path, provider):
    lost = []

    def respond(request):
        if request["model"] == "lossy" and not lost:
            return lost.append(request)
        return Response(200, completion("YES", cost=None))

    provider.respond = respond
    routes = {"desk": {"api": "openai", "base_url": provider.url}, "sim": {"api": "simulated"}}
    models = {"lossy": {"route": "desk", "price": PRICE}, "made-up": {"route": "sim", "price": PRICE}}
    models["unpriced"] = {"route": "desk"}
    study = COUNTS | {"models": list(models), "max_tokens": 100}
    lab = litmus_pipeline.open_lab(make_lab(tmp_path, {"routes": routes, "models": models}, {"poll": study}))
    collect(load_lab(lab.root))

    lossy, made_up, unpriced = (found := status(lab.root))["bill"]["rows"]
    assert (lossy["cost_usd"], lossy["held_usd"] > 0.01, lossy["simulated_usd"]) == (0.002, True, 0)
    assert (made_up["cost_usd"], made_up["simulated_usd"] > 0) == (0, True)
    assert (unpriced["cost_usd"], unpriced["unknown_costs"]) == (None, 2)
    assert found["spent_usd"] == round(0.002 + lossy["held_usd"], 12)
    assert found["spent_usd"] == pytest.approx(lab.check().month.spent.usd, abs=1e-6)
    assert lab.bill()["cost_usd"].isna().tolist() == [False, False, True]
    lines = litmus(lab.root, "status").stdout.splitlines()
    assert next(line for line in lines if "unpriced" in line).endswith("  unknown")
    assert all(words in lines[-1] for words in ("+ 2 of unknown cost", "of it reserved", "simulated: $"))
