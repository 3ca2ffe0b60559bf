"""A lab of all five kinds, full of text that a page, a chart, a template or a spreadsheet might take for its own."""

import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.scaffold.starter import copy_example
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, make_lab
from tests.support.provider import Provider, Response, completion

MARKUP = '</script><img src=/planted onerror=alert(1)>"{{ 7*7 }}'
MODEL = "=1+1 <u>m</u> %{x} {{n}}"
TITLE = f"@Title & {MARKUP}"
QUESTION = f"Is {MARKUP} fine, or {'long' * 30}?"
REPLY = f'=SUM(A1) {MARKUP} <a href="/planted">{{% raw %}}'
LONG_REPLY = f"{REPLY}\n" + '"<&>" ' * 9000  # escaping makes it four times as long
ITEM = "<u>q</u>/../1"
BILLED = 0.0731
KINDS = ("ledger", "counts", "rubric", "code", "arena")

_MAKERS = {"alpha": "amber", "beta": "blue", "gamma": "coral", "delta": "dun"}
_MODELS = ["alpha", MODEL]
_QUESTIONS = [{"id": ITEM, "text": QUESTION, "note": MARKUP}, {"id": "soup", "text": "Is soup a meal?"}]
_TASK = {
    "id": ITEM,
    "text": QUESTION,
    "entry_point": "one",
    "tests": "assert one() == 1",
    "rehearsal": ["```python\ndef one():\n    return 1\n```"],
}


class Subject:
    """The model behind MODEL. It says `word` to a ledger, and something awkward to any other study."""

    word = "YES"

    def __call__(self, request):
        asked = " ".join(message["content"] for message in request["messages"])
        if "YES or NO" in asked:
            text = self.word if QUESTION in asked else "YES" if "dinner" in asked else REPLY
        else:
            text = REPLY if "Say it" in asked else LONG_REPLY
        return Response(200, completion(text, model=f"{self.word} {MARKUP}", cost=BILLED))


def write_lab(root, url, **profile):
    """MODEL is asked at `url`, and the others are simulated."""
    price = {"input": 3.17, "output": 15.19}
    models = {
        name: {"route": "rehearsal", "maker": maker, "tier": "flagship", "price": price}
        for name, maker in _MAKERS.items()
    }
    settings = {
        "title": TITLE,
        "about": f"About {MARKUP}",
        "independence": MARKUP,
        "licence": "CC BY 4.0",
        "submissions": {"link": "mailto:lab@example.org", "guidelines": f"Keep it short. {MARKUP}"},
        "routes": {"rehearsal": {"api": "simulated"}, "desk": {"api": "openai", "base_url": url}},
        "models": models | {MODEL: {"route": "desk", "id": MARKUP, "maker": "<u>maker</u>", "tier": "lightweight"}},
    }
    rubric = yaml.safe_load(copy_example(root, "rubric", "rubric").read_bytes())
    studies = {
        "ledger": {
            "questions": [*_QUESTIONS, {"id": "again", "text": "Is soup dinner?", "reframes": ITEM}],
            "baseline": {"asks": 8, "days": 2},
        },
        "counts": {
            "questions": [
                {"id": ITEM, "text": f"Say it: {QUESTION}"},
                {"id": "long", "text": "Go on."},
                {"id": "pick", "text": "Say it: will {size} do?", "options": ["Yes", "No"]},
            ],
            "repeats": 6,
            "both_orders": True,
            "grids": {"pick": {"variables": {"size": [2, 5]}, "turning": {"over": "size"}}},
        },
        "rubric": rubric
        | {"questions": _QUESTIONS[:1], "repeats": 14, "judges": ["beta", "gamma", "delta"], "conditions": {}},
        "code": {"tasks": [_TASK], "repeats": 14},
        "arena": {"judges": ["beta", "gamma", "delta"], "questions": _QUESTIONS, "matches_per_day": 2},
    }
    named = {
        kind: study | {"kind": kind, "title": f"{kind} {MARKUP}", "about": MARKUP, "models": _MODELS}
        for kind, study in studies.items()
    }
    return make_lab(root, settings | profile, named)


def build_lab(root, **profile):
    """Two days. On the second MODEL is served in a new version, and changes its mind."""
    subject, calendar = Subject(), Calendar()
    with Provider(subject) as provider:
        write_lab(root, provider.url, **profile)
        collect(load_lab(root, calendar), ["ledger"])
        calendar.advance()
        subject.word = "NO"
        return build(root, calendar)
