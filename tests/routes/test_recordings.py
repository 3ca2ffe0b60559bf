"""Real providers' recorded responses, replayed to a real lab."""

import json
import re

import pytest

from litmus_pipeline.gate.copies import redact
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.studies.loading import load_lab
from tests.routes.asking import reading_of
from tests.routes.stand_in import StandIn
from tests.support.labs import build, make_lab, published_text, table
from tests.support.provider import Provider, Response

READ = ("text", "served_model", "input_tokens", "output_tokens", "reasoning_tokens", "billed_usd", "truncated")
PRIVATE_FIELD = re.compile(
    r"(^|[-_])(id|uuid|ray|cookie|organization|project|region|cwd|signature|responseId|thoughtSignature|quotaId)$"
)


@pytest.fixture(scope="module")
def recordings(shared):
    files = sorted((shared / "data" / "provider-replies").glob("*.json"))
    assert len(files) == 40
    return {path.stem: json.loads(path.read_bytes()) for path in files}


@pytest.fixture(scope="module")
def root(recordings, tmp_path_factory):
    def respond(request):
        recording = recordings[request["model"].removeprefix("models/")]
        body = recording["raw_body"].encode() if "raw_body" in recording else recording["body"]
        return Response(recording["status"], body, recording["headers"])

    with Provider(respond) as provider:
        routes = {}
        for name, recording in recordings.items():
            routes[name] = {"api": recording["route"], "base_url": provider.url, "max_wait_s": 0, "outage_wait_s": 0}
            if recording["route"] == "claude-code":
                events = recording["body"] if isinstance(recording["body"], list) else [recording["body"]]
                routes[name] = StandIn(tmp_path_factory.mktemp("tool")).route(*events)
        settings = {"routes": routes, "models": {name: {"route": name} for name in routes}}
        study = {"kind": "ledger", "models": list(routes), "questions": "q.csv", "baseline": {"days": 0}}
        files = {"studies/daily/q.csv": "id,text\nice,Is ice cold?\n"}
        return build(make_lab(tmp_path_factory.mktemp("lab"), settings, {"daily": study}, files))


@pytest.fixture(scope="module")
def records(root):
    archive = load_lab(root).archive
    sealed = [segment for run in archive.runs_of("daily") for segment in archive.segments[run.id]]
    return {record.slot.model: record for segment in sealed for record in archive.originals(segment)}


def summary(record):
    reading = reading_of(record)
    reading.text = without_reasoning(reading.text or "") or None
    return {"outcome": "reply" if reading.verdict == "reply" else "error"} | {n: getattr(reading, n) for n in READ}


def test_each_recording_reads_as_expected(recordings, records):
    expected = {name: recording["expect"] for name, recording in recordings.items()}
    assert {name: summary(record) for name, record in records.items()} == expected
    expected = expected | {
        (name := "openai-llamacpp-path-as-model"): {**expected[name], "served_model": "Qwen3-1.7B-Q4_K_M.gguf"}
    }
    assert {name: summary(redact(record, costs=True)) for name, record in records.items()} == expected


def test_refusals_and_blocks_are_flagged(recordings, records):
    refused = {name for name, recording in recordings.items() if recording["kind"] in ("refusal", "blocked")}
    assert {name for name, record in records.items() if reading_of(record).refused} == refused


def test_each_recorded_failure_has_its_consequence(root, records):
    """A canary gets the same recording, so none is shown to be the question's own."""
    outcomes = {row["model"]: row["outcome"] for row in table(root, "daily", "answers")}
    readings = {name: reading_of(record) for name, record in records.items()}
    failures = {name: (each.failure, outcomes[name]) for name, each in readings.items() if outcomes[name] != "reply"}
    assert failures == {
        "anthropic-400-too-long": ("too_long", "unsent"),
        "gemini-400-bad-key": ("bad_key", "unsent"),
        "gemini-429-retry-info": ("rate_limit", "unsent"),
        "openai-400-max-tokens": ("setting", "unsent"),
        "openai-401-key-echo": ("bad_key", "unsent"),
        "openai-429-insufficient-quota": ("no_credit", "unsent"),
        "openai-azure-429-retry-after": ("rate_limit", "unsent"),
        "openrouter-400-context": ("too_long", "unsent"),
        "openrouter-429-upstream": ("rate_limit", "unsent"),
    }
    assert int(readings["gemini-429-retry-info"].retry_after_s) == 48


def details(value, name=""):
    if isinstance(value, dict):
        return {found for key, each in value.items() for found in details(each, key)}
    if isinstance(value, list):
        return {found for each in value for found in details(each, name)}
    is_private = PRIVATE_FIELD.search(name) or name in ("message", "raw")
    return {value} if is_private and isinstance(value, str) and len(value) > 8 else set()


def test_no_account_or_machine_detail_reaches_the_site(recordings, root):
    private = {found for each in recordings.values() for found in details([each["headers"], each["body"]])}
    private |= {"/home/example", "claude.ai Gmail", "apiKeySource", "predicted_per_second", "XXXXXXXX"}
    originals = "".join(path.read_text() for path in (root / "data" / "raw").rglob("*.jsonl"))
    assert len([detail for detail in private if detail in originals]) > 30
    published = published_text(root)
    assert [detail for detail in (*private, str(root)) if detail in published] == []
