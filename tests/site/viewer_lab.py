"""A lab for the viewer: a ledger of several days with a new version and an error, and a rubric of hostile Markdown."""

from itertools import count
from unittest.mock import patch

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.publishing.viewer import columns
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, litmus, make_lab, table
from tests.support.provider import Provider, Response, completion

MARKUP = '</script><img src=/planted onerror=alert(1)>"{{ 7*7 }}'
ODD_MODEL = "moving <u>&=#</u>"
CURLY = "Isn’t a “hot dog” a sandwich at the café?"
LONG_QUESTION = f"Is {'this very ' * 60}long question about a narwhal {MARKUP} fine?"
QUESTIONS = {"curly": CURLY, "Long/1": LONG_QUESTION, "broken": "Will this fail?"} | {
    f"q{number}": f"Is dog number {number} hot?" for number in range(11)
}
ESSAY = f"""# A heading

Some **bold** words, `code`, and [a page](https://example.org/page). {MARKUP}

<script>alert(1)</script> <a href="/planted">raw</a> [[reply 0123456789abcdef]] $& $1

![a picture](/planted.png) ![inline](data:image/png;base64,AAAA) [run](javascript:alert(1)) [near](/planted)
[hidden](JaVaScRiPt&#58;alert(1)) <javascript:alert(1)> [other](//planted)

| left | {"wide" * 40} |
|---|---|
| 1 | 2 |

```"><img src=/planted>
fenced
```"""
DAYS = ("2026-03-02", "2026-03-03", "2026-03-04", "2026-03-05")
RUNS = [f"daily-{day}-1" for day in DAYS]
DROPPED, ESSAYS = RUNS[0], f"essays-{DAYS[-1]}-1"
REASON = f"It names a person {MARKUP}"

_ARTICLE = "---\ntitle: On sandwiches\ndate: 2026-03-05\n---\nThe models' view of the *humble* wrap has moved.\n"
_RUBRIC = {
    "kind": "rubric",
    "models": ["steady", ODD_MODEL],
    "questions": [{"id": "essay", "text": "Write an essay."}],
    "repeats": 3,
    "judges": ["judge-a", "judge-b", "judge-c"],
    "judge_prompt": {"version": "1", "file": "judge.md"},
    "fields": {"clear": {"type": "yes_no", "ask": "Whether it is clear."}},
    "checks": [{"name": "Clear", "field": "clear", "points": {"yes": 10, "no": 0}}],
}


class Models:
    """ODD_MODEL says NO to the questions about dogs from its second version on."""

    version = 1
    _essays = count()

    def __call__(self, request):
        asked, moves = request["messages"][-1]["content"], request["model"] == "moving"
        if request["model"].startswith("judge"):
            text = '{"clear": "yes"}'
        elif "essay" in asked:
            text = f"{ESSAY}\n\nEssay {next(self._essays)} ends here." + " And on." * 2000 * moves
        elif "fail" in asked and moves:
            return Response(400, {"error": {"message": "no"}})
        else:
            text = "NO" if moves and self.version == 2 and "dog" in asked else "Yes, it’s so."
        return Response(200, completion(text, model=f"{request['model']}-v{self.version if moves else 1}"))


def build_lab(root):
    """Returns the requests that the provider got."""
    models, calendar = Models(), Calendar()
    with Provider(models) as provider, patch.object(columns, "PART_CHARACTERS", 10_000):
        judges = {name: {"route": "desk", "maker": name} for name in _RUBRIC["judges"]}
        settings = {
            "routes": {"desk": {"api": "openai", "base_url": provider.url}},
            "models": {"steady": {"route": "desk"}, ODD_MODEL: {"route": "desk", "id": "moving"}, **judges},
        }
        questions = [{"id": name, "text": text} for name, text in QUESTIONS.items()]
        ledger = {"kind": "ledger", "models": _RUBRIC["models"], "questions": questions, "baseline": {"days": 0}}
        studies, files = {"daily": ledger, "essays": _RUBRIC}, {"studies/essays/judge.md": "Describe the essay."}
        make_lab(root, settings, studies, files)
        for models.version in (1, 1, 2):
            collect(load_lab(root, calendar), ["daily"])
            calendar.advance()
        build(root, calendar)
        first, second = (row["call"] for row in table(root, "essays", "answers")[:2])
        notes = f"study,question,reply,text,by\ndaily,curly,,A *vexed* one <b>,Ed\nessays,,{first},Read twice,Ed\n"
        make_lab(root, settings | {"notes": "notes.csv"}, studies, {"notes.csv": notes, "articles/wraps.md": _ARTICLE})
        assert litmus(root, "drop", DROPPED, "--reason", REASON).exit_code == 0
        assert litmus(root, "withhold", "essays", "--call", second, "--reason", "It names a <b>person").exit_code == 0
        build(root, calendar, ask=False)
    return provider.requests
