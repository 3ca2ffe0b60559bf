"""A lab of five models by five makers, over a provider on loopback that can play every role."""

import hashlib
import json

from tests.support.labs import litmus, make_lab
from tests.support.provider import Response, completion

MODELS = ["alpha", "beta", "gamma", "delta", "epsilon"]
PRICE = {"input": 10, "output": 100}  # every call counts 80 tokens in and 2 out: $0.001
RUBRIC = {
    "kind": "rubric",
    "models": ["alpha", "beta"],
    "repeats": 3,
    "judges": ["gamma"],
    "min_votes": 1,
    "fields": {"kind": {"type": "yes_no"}},
    "checks": [{"field": "kind", "points": {"yes": 4, "no": 0}}],
}
_VOTES = {
    "kind": {"kind": True},
    "reason": {"reason": "It is clearer.", "first_score": 8, "second_score": 3, "verdict": "first"},
    "why": {"why": "It wavers.", "doubt": True},
    "quote": {"quote": "affirmative", "answer": "YES"},
}


def questions(count, words="Is {} lucky?"):
    return [{"id": f"q{number}", "text": words.format(number)} for number in range(count)]


def prompt(request):
    return request["messages"][-1]["content"]


def is_vote(request):
    return "response_format" in request


def unlike_any_other(request):
    return f"Reply {hashlib.sha256(json.dumps(request).encode()).hexdigest()[:8]}."


def playing(answer=unlike_any_other):
    """Answers with `answer(request)`, and votes validly. No cost is stated, so the lab's prices decide."""

    def respond(request):
        if is_vote(request):
            reply = json.dumps(_VOTES[request["response_format"]["json_schema"]["schema"]["required"][0]])
        elif not isinstance(reply := answer(request), str):
            return reply
        return Response(200, completion(reply, request["model"], cost=None))

    return respond


def write_lab(root, provider, studies, files=None, *, price=PRICE, route=None, **settings):
    models = {name: {"route": "desk", "maker": name, "tier": "flagship", "price": price} for name in MODELS}
    routes = {"desk": {"api": "openai", "base_url": provider.url, **(route or {})}}
    return make_lab(root, {"routes": routes, "models": models, **settings}, studies, files)


def pilot(root, *arguments, study="trial", exit_code=0):
    """The command's JSON, with the page's text."""
    result = litmus(root, "pilot", study, "--json", *arguments)
    assert result.exit_code == exit_code, result.output
    found = json.loads(result.stdout)
    return found | {"html": (root / "data" / "pilots" / f"{study}.html").read_text(), "said": result.stderr}


def sent(provider):
    """The answers' and the votes' requests since the last look."""
    requests, provider.requests = provider.requests, []
    return [each for each in requests if not is_vote(each)], [each for each in requests if is_vote(each)]
