"""A small ledger on a loopback provider, and a webhook to hear its alerts."""

import time

from tests.support.labs import make_lab
from tests.support.provider import Provider, Response

WEBHOOK = "LITMUS_TEST_WEBHOOK"
QUESTIONS = "id,text\nsoup,Is soup a meal?\ntea,Is tea a soup?\n"


class Webhook(Provider):
    def __init__(self):
        super().__init__(lambda request: Response(self.status, b"ok"))
        self.status = 200
        self.address = f"{self.url}/T000/secret-path"

    @property
    def texts(self):
        return [request["text"] for request in self.requests]


def ledger(folder, provider, webhook=None, settings=None, questions=QUESTIONS, **study):
    price = {"input": 1, "output": 1}
    lab = {
        "title": "Kitchen lab",
        "routes": {"desk": {"api": "openai", "base_url": provider.url}},
        "models": {
            name: {"route": "desk", "id": f"{name}-1", "maker": name, "price": price} for name in ("alpha", "beta")
        },
        **({"alerts": {"webhook_env": WEBHOOK}} if webhook else {}),
    }
    study = {
        "kind": "ledger",
        "models": ["alpha", "beta"],
        "questions": "questions.csv",
        "baseline": {"days": 0},
    } | study
    files = {"studies/daily/questions.csv": questions} | ({".env": f"{WEBHOOK}={webhook.address}\n"} if webhook else {})
    return make_lab(folder, lab | (settings or {}), {"daily": study}, files)


def until(condition, seconds=900):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.25)
    return value


def segment_of(root):
    """The lab's first file of originals."""
    return min((root / "data" / "raw" / "runs").glob("*/*-0001.jsonl"))
