"""Batches as a user meets them: exit statuses, `status`, the sensor and the site."""

import json
import subprocess

import dagster as dg
import pytest

from litmus_pipeline.assets.sensors import sensors
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.verifying import verify_site
from tests.batches.stand_in import KEY, SECRET
from tests.batches.world import HALF_USD, RUBRIC, answer_or_vote, lab_for, run, still_open
from tests.support.labs import COMMAND, build, litmus, published_text, table

pytestmark = pytest.mark.slow
one_protocol = pytest.mark.parametrize("server", ["anthropic"], indirect=True)


@pytest.fixture
def root(tmp_path, server):
    server.respond, server.clock = answer_or_vote, utc_now
    return lab_for(tmp_path, server, study=RUBRIC, models=2, questions=2)


@one_protocol
def test_run_exits_with_1_until_the_answers_and_then_the_votes_are_collected(root, server):
    def command():
        return subprocess.run([*COMMAND, "run"], cwd=root, capture_output=True, text=True)

    for model in ("m0", "m1"):
        done = command()
        assert (done.returncode, "1 batch is still open" in done.stderr) == (1, True), done.stderr
        [listed] = json.loads(litmus(root, "status", "--json").stdout)["batches"]
        assert (listed["model"], listed["asks"], listed["id"]) == (model, 2, server.jobs[-1].id)
        server.end()
    assert command().returncode == 0
    assert [(row["model"], row["mean"]) for row in table(root, "daily", "board")] == [("m0", 4)]


def test_the_site_marks_batched_calls_and_holds_no_id_of_the_account(root, server):
    server.prompt = True
    names = []
    server.after = lambda method, path: names.extend(batch.name for batch in still_open(root))
    lab_for(root, server, study=RUBRIC, models=2, questions=2, route={"batch_wait_s": 60})
    verify_site(build(root) / "site")
    [answer, _] = table(root, "daily", "answers")
    assert (answer["service"], answer["latency_s"], answer["cost_usd"]) == ("batch", None, pytest.approx(HALF_USD))
    assert "batch" in (root / "site/studies/daily/index.html").read_text()
    published = published_text(root)
    assert names
    assert [each for each in (SECRET, KEY, *names) if each in published] == []


@one_protocol
def test_a_sensor_collects_an_ended_batch_and_sends_its_votes(root, server):
    [sensor] = [sensor for sensor in sensors(root) if sensor.name == "collect_ended_batches"]
    run(root, server)
    with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance:
        assert isinstance(sensor(dg.build_sensor_context(instance)), dg.SkipReason)
        server.end()
        request = sensor(dg.build_sensor_context(instance))
        job = build_definitions(root).resolve_job_def("daily")
        job.execute_in_process(request.run_config, instance, request.partition_key, raise_on_error=False)
    assert [(batch.model, batch.reviews) for batch in still_open(root)] == [("m1", True)]
    assert [row["outcome"] for row in table(root, "daily", "answers")] == ["reply"] * 2
