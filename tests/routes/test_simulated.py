import json
from collections import Counter

import jsonschema
from msgspec.structs import replace

from litmus_pipeline.config.models import Route
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.simulated import simulate
from tests.routes.asking import SLOT, VOTE, ask, ask_of


def readings(count=400, route=None, run="run", **fields):
    route = Route(api="simulated", **(route or {}))
    asks = (ask_of(replace(SLOT, run=run, item=f"q{number}"), **fields) for number in range(count))
    return [api_named("simulated").read(simulate(route, "m-1", each)) for each in asks]


def test_the_seed_decides_the_replies():
    words = {"rehearsal": ["YES", "NO"]}
    assert readings(**words) == readings(**words) != readings(route={"seed": 1}, **words)
    assert {reading.text for reading in readings(**words)} == {"YES", "NO"}


def test_at_temperature_0_most_answers_stay_and_some_drift():
    days = [readings(run=day, temperature=0, rehearsal=["YES", "NO"]) for day in "ab"]
    assert 0 < sum(one.text != other.text for one, other in zip(*days, strict=True)) < 40


def test_errors_come_at_the_set_rate():
    verdicts = Counter(reading.verdict for reading in readings(route={"error_rate": 0.25}))
    assert 70 < verdicts["error"] < 130


def test_a_schema_is_kept_to():
    scores = {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 5}, "minItems": 2}
    schema = {**VOTE, "properties": {**VOTE["properties"], "scores": scores}}
    for reading in readings(20, schema=schema):
        jsonschema.validate(json.loads(reading.text), schema)


def test_a_rehearsal_says_what_it_is_and_shows_what_a_price_would_cost(tmp_path):
    asked = ask(tmp_path, {"api": "simulated"}, {"price": {"input": 1, "output": 0}})
    assert "simulated" in asked.reading.text
    assert (asked.record.api, asked.record.cost_usd) == ("simulated", 0.000007)
