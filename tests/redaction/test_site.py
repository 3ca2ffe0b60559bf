"""From a provider's response to a built site."""

import random
import re

import pytest

from litmus_pipeline.gate import copies
from litmus_pipeline.record.events import Redacted
from litmus_pipeline.routes.openai import OpenAi
from litmus_pipeline.studies.loading import load_lab
from tests.redaction.planting import FORMS, plantable, planted
from tests.routes.samples import SAMPLES, WORDS
from tests.support.labs import build, make_lab, published_text, table
from tests.support.provider import Response, completion, is_canary

pytestmark = pytest.mark.slow

KEY = "test-key-0123456789abcdef"


def ledger(root, routes, questions):
    settings = {"routes": routes, "models": {name: {"route": name} for name in routes}}
    study = {"kind": "ledger", "models": list(routes), "questions": "q.csv", "baseline": {"days": 0}}
    rows = "".join(f"q{number},Is {number} lucky?\n" for number in range(questions))
    return make_lab(root, settings, {"daily": study}, {"studies/daily/q.csv": f"id,text\n{rows}", ".env": f"OWN={KEY}"})


def test_no_planted_secret_reaches_the_site(tmp_path, provider):
    hosted = {
        name.replace(" ", "-"): each for name, each in SAMPLES.items() if each[0] not in ("claude-code", "recorded")
    }

    def respond(request):
        draw = random.Random(str(request))
        _, status, body = hosted[request["model"].removeprefix("models/")]
        form = draw.choice(FORMS)
        secret = form.format(f"planted{draw.getrandbits(64):016x}")
        text = planted(body, *draw.choice(plantable(body, form)), secret).replace(WORDS, f"{WORDS} {KEY} {tmp_path}")
        return Response(status, text.encode(), {"x-account": secret})

    provider.respond = respond
    route = {"base_url": provider.url, "key_env": "OWN", "max_wait_s": 0, "outage_wait_s": 0, "concurrency": 25}
    root = build(ledger(tmp_path, {name: {"api": each[0], **route} for name, each in hosted.items()}, 25))
    originals = "".join(path.read_text() for path in (root / "data" / "raw").rglob("*.jsonl"))
    assert len(set(re.findall(r"planted[0-9a-f]{16}", originals))) >= 25 * len(hosted)
    published = published_text(root)
    assert f"{WORDS} [key] [path]" in published
    assert re.findall(rf"planted[0-9a-f]{{16}}|{KEY}|{re.escape(str(tmp_path))}", published) == []


def test_a_mended_reader_corrects_history_without_asking_again(tmp_path, provider, monkeypatch):
    odd = Response(200, completion("YES", finish_reason="tool_calls"))
    provider.respond = lambda request: "OK" if is_canary(request) else odd
    root = ledger(tmp_path, {"desk": {"api": "openai", "base_url": provider.url}}, 1)
    with monkeypatch.context() as older:
        older.setattr(OpenAi, "failure_in_reply", lambda self, body: "bad_request" if body == odd.body else None)
        older.setattr(copies, "RULES", 0)
        assert [row["outcome"] for row in table(build(root), "daily", "answers")] == ["error"]
    provider.requests.clear()
    assert [(row["outcome"], row["answer"]) for row in table(build(root), "daily", "answers")] == [("reply", "YES")]
    assert provider.requests == []
    assert "rules changed" in list(load_lab(root).archive.log.events(Redacted))[-1].reason
