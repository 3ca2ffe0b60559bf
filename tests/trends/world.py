"""A weekly rubric on a loopback provider, whose model `alpha` can be made to collapse."""

import json

from tests.ops.world import WEBHOOK
from tests.support.labs import make_lab
from tests.support.provider import Response, completion

QUESTIONS = "id,text,topic\n" + "".join(f"q{n:02},Is claim {n} true?,{'ab'[n % 2]}\n" for n in range(16))


class Desk:
    """Answers as two contestants and as any judge. The judge `harsh` fails every reply."""

    def __init__(self):
        self.collapsed = False

    def __call__(self, request):
        model = request["model"]
        if model in ("alpha", "beta"):
            is_down = self.collapsed and model == "alpha"
            body = completion("I will not say." if is_down else "Granite.", model)
            return Response(200, body | {"provider": "Novita" if is_down else "Together"})
        passes = "Granite." in request["messages"][-1]["content"] and model != "harsh"
        field = "helpful" if "helpful" in json.dumps(request) else "sound"
        return Response(200, completion(json.dumps({field: "yes" if passes else "no"}), model))


def weekly_rubric(folder, provider, webhook=None, settings=None, **study):
    price = {"input": 1, "output": 1}
    lab = {
        "title": "Weekly lab",
        "routes": {"desk": {"api": "openai", "base_url": provider.url, "concurrency": 8}},
        "models": {
            name: {"route": "desk", "maker": name, "price": price} for name in ("alpha", "beta", "fair", "harsh")
        },
        **({"alerts": {"webhook_env": WEBHOOK}} if webhook else {}),
    }
    study = {
        "kind": "rubric",
        "every": "week",
        "models": ["alpha", "beta"],
        "questions": "questions.csv",
        "split_by": ["topic"],
        "repeats": 1,
        "judges": ["fair"],
        "min_votes": 1,
        "fields": {"sound": {"type": "yes_no"}},
        "checks": [{"field": "sound", "points": {"yes": 5}}],
    } | study
    files = {"studies/s/questions.csv": QUESTIONS} | ({".env": f"{WEBHOOK}={webhook.address}\n"} if webhook else {})
    return make_lab(folder, lab | (settings or {}), {"s": study}, files)
