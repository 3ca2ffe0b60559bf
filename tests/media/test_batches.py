"""Pictures in each provider's batches."""

import base64
import json

import pytest

from litmus_pipeline.config.models import Route
from litmus_pipeline.routes import api_named
from tests.batches.dialects import DIALECTS
from tests.batches.stand_in import StandIn
from tests.batches.world import lab_for, replies, run
from tests.media.world import picture
from tests.routes.asking import ask
from tests.support.labs import Calendar
from tests.support.provider import Provider, Response


@pytest.mark.parametrize("name", DIALECTS)
def test_a_batch_carries_the_bytes_within_its_limit_and_the_record_does_not(tmp_path, monkeypatch, name):
    encoded = base64.b64encode(data := picture(size=(100, 100))).decode()
    with StandIn(DIALECTS[name], clock=Calendar(), prompt=False) as server:
        monkeypatch.setattr(server.dialect, "prompt_of", json.dumps)
        root = lab_for(tmp_path, server)
        rows = "".join(f"q{number},Is {number} lucky?,a.png\n" for number in range(3))
        (root / "studies" / "daily" / "q.csv").write_text(f"id,text,image\n{rows}")
        (root / "studies" / "daily" / "a.png").write_bytes(data)
        with api_named(server.dialect.api).batches(Route(api=server.dialect.api), None) as batches:
            monkeypatch.setattr(type(batches), "most_bytes", 2.5 * len(encoded))
        run(root, server)
        assert len(server.jobs) == 2
        for job in server.jobs:
            server.end(job)
        run(root, server)
    assert [encoded in body for _, body in server.billed] == [True] * 3
    assert len(replies(root)) == 3
    assert not any(encoded.encode() in path.read_bytes() for path in (root / "data").rglob("*") if path.is_file())


def test_the_responses_api_has_its_own_address_singly_and_in_a_batch(tmp_path):
    with Provider(lambda request: Response(200, {"status": "completed", "output": []})) as provider:
        assert ask(tmp_path, {"api": "openai-responses", "base_url": provider.url}).record.outcome == "reply"
    assert [path for path, _ in provider.seen] == ["/v1/responses"]
    with StandIn(DIALECTS["openai"], clock=Calendar(), prompt=False) as server:
        run(lab_for(tmp_path / "lab", server, route={"api": "openai-responses"}), server)
    assert [job.sent["endpoint"] for job in server.jobs] == ["/v1/responses"]
