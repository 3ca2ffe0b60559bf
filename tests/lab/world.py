"""A lab with one small study of each kind that asks, on a loopback provider that answers by the id that it is asked."""

import json
from copy import deepcopy

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import make_lab

QUESTIONS = [{"id": f"q{number}", "text": f"Is {number} lucky?"} for number in range(2)]
ONE_FIELD = {"fields": {"kind": {"type": "yes_no"}}, "checks": [{"field": "kind", "points": {"yes": 1, "no": 0}}]}
STUDIES = {
    "ledger": {"kind": "ledger", "models": ["ann", "bob"], "questions": QUESTIONS, "baseline": {"days": 0}},
    "counts": {"kind": "counts", "models": ["ann", "bob"], "questions": QUESTIONS, "repeats": 2},
    "rubric": {"kind": "rubric", "models": ["ann", "bob"], "questions": QUESTIONS, "repeats": 1, **ONE_FIELD}
    | {"judges": ["cat"], "min_votes": 1},
    "arena": {"kind": "arena", "models": ["ann", "bob"], "questions": QUESTIONS, "matches_per_day": 2}
    | {"judges": ["cat", "dan", "eve"]},
}


def respond(request):
    """A first version says YES, and a second NO."""
    if schema := request.get("response_format"):
        ballot = {"reason": "", "first_score": 7, "second_score": 5, "verdict": "first"}
        return json.dumps(ballot if "verdict" in json.dumps(schema) else {"kind": True})
    return "NO" if request["model"].endswith("2") else "YES"


class World:
    """Edit `settings` and `studies`, and then `write` or `collect`."""

    def __init__(self, root, provider, *studies):
        provider.respond = respond
        self.root, self.provider = root, provider
        self.studies = deepcopy({name: STUDIES[name] for name in studies or STUDIES})
        model = {"route": "desk", "tier": "flagship", "knowledge_cutoff": "2024-01"}
        self.settings = {
            "routes": {"desk": {"api": "openai", "base_url": provider.url}},
            "models": {n: model | {"id": f"{n}-1", "maker": n} for n in ("ann", "bob", "cat", "dan", "eve")},
        }

    def write(self):
        return make_lab(self.root, self.settings, self.studies)

    def collect(self, *clock, **options):
        """The ids that were asked, sorted."""
        self.provider.requests.clear()
        self.report = collect(load_lab(self.write(), *clock), **options)
        return sorted(request["model"] for request in self.provider.requests)

    def rename(self, **names):
        """Models and routes, everywhere at once."""

        def renamed(value):
            if isinstance(value, dict):
                return {names.get(k, k): v if k == "maker" else renamed(v) for k, v in value.items()}
            return [renamed(each) for each in value] if isinstance(value, list) else names.get(value, value)

        self.settings, self.studies = renamed(self.settings), renamed(self.studies)
