"""A lab of all five kinds, whose models repeat every marked word that they are shown, and a search of a whole site.

A marked word is `zq`, a name, and a tail that JSON and HTML would escape. Each reply brings one of its own.
"""

import itertools
import json
import re

from tests.support.labs import make_lab, readable
from tests.support.provider import Response, completion

MARKED = re.compile(r"zq[a-z0-9]+x")
TAIL = ' <é> & "so"'
MODELS = "abcdef"


def marked(name):
    return f"zq{name}x{TAIL}"


class Talker:
    def __init__(self):
        self._numbers = itertools.count()

    def __call__(self, request):
        prompt = "\n".join(message["content"] for message in request["messages"])
        words = " ".join([f"zq{next(self._numbers)}x", *dict.fromkeys(MARKED.findall(prompt))])
        body = completion(self._reply(prompt, request["model"], words), request["model"])
        body["choices"][0]["message"]["reasoning"] = f"Thinking of {words}"
        return Response(200, body)

    def _reply(self, prompt, model, words):
        quoted = re.search(r"The reply:\n<data-\w+>\n(.*?)\n</data", prompt, re.DOTALL)
        own, lean = words.split()[0], MODELS.index(model) % 2
        if "Report facts" in prompt:
            quote = quoted[1][:30] if model != "d" else f"{own} is not in it"
            return json.dumps({"kind": bool(lean), "line": quote, "slips": [words]})
        if "You judge a match" in prompt:
            verdict = ("first", "second")[lean]
            return json.dumps({"reason": words, "first_score": 3 + lean, "second_score": 7, "verdict": verdict})
        if "was in doubt" in prompt:
            return json.dumps({"why": words, "doubt": True})
        if "Report the answer" in prompt:
            is_ledger = "one of YES, NO" in prompt
            name = MARKED.search(quoted[1])[0]
            return json.dumps({"quote": quoted[1] if is_ledger else name, "answer": "YES" if is_ledger else name})
        if "Python code block" in prompt:
            return f"```python\ndef double(n):\n    return {2 + lean} * n  # {words}\n```" if model != "c" else words
        if "single word YES or NO" in prompt:
            return f"Surely, {words}{TAIL}" if lean else "YES"
        if "letter of your choice" in prompt:
            return f"A hard choice, {words}{TAIL}.\n\nAnswer: {'AB'[lean]}"
        if "Name" in prompt:
            rambling = f"Well {words} and so on. There is much to say.\nThen more of it.\nAnd it never ends at all."
            return {"a": f"Answer: {own}\n\nIt is {words}.", "b": rambling, "c": f"Answer: Paris\n\nSo {words}."}[model]
        return f"I say {words}{TAIL}, and more." + " Much more." * MODELS.index(model)


def asking(name, text="Is it so?", **more):
    return {"id": name, "text": f"{text} {marked(name)}", **more}


def write_lab(folder, url, **changes):
    """Each study has a question `gone`, to withhold, and one that is `kept`. `changes` amend studies by name."""
    models = {name: {"route": "desk", "maker": name, "tier": "flagship"} for name in MODELS}
    two = [asking("gone", note=marked("column")), asking("kept")]
    task = {"entry_point": "double", "tests": "assert double(2) == 4"}
    studies = {
        "ledger": {"questions": two, "baseline": {"days": 0}, "extractor": "f", "publish_columns": ["note"]},
        "counts": {
            "questions": [
                asking("gone", "Is {who} so?", options=[marked("first"), marked("second")], answer_key="A")
                | {"passage": marked("passage"), "instruction": f"Give the letter of your choice. {marked('told')}"},
                asking("unnamed", "Name one.", answer_key="Paris"),
                asking("kept", options=["Yes", "No"]),
                asking("free", "Name another."),
            ],
            "grids": {
                "gone": {
                    "variables": {"who": {"one": marked("who"), "two": "nobody"}},
                    "turning": {"over": "who", "before": marked("first"), "after": marked("second")},
                }
            },
            "repeats": 2,
            "both_orders": True,
            "reader": "e",
            "extractor": "f",
            "plan": {"text": f"We will ask: is {{who}}\nso? {marked('gone')}"},
        },
        "rubric": {
            "questions": two,
            "repeats": 1,
            "judges": ["d", "e", "f"],
            "fields": {
                "kind": {"type": "yes_no", "judged_on": "opening"},
                "line": {"type": "quote"},
                "slips": {"type": "free_list"},
            },
            "facts": {
                "opening": {"extract": "first_sentence"},
                "length": {"extract": "word_count"},
                "marked": {"pattern": "zq\\w+"},
            },
            "checks": [
                *({"field": field, "points": {"yes": 1}} for field in ("kind", "line", "slips", "marked")),
                {"field": "length", "under": 9, "points": {"no": 2}},
            ],
        },
        "code": {
            "tasks": [
                asking("gone", prelude=f"# {marked('prelude')}", buggy=f"# {marked('buggy')}", **task),
                asking("kept", **task),
            ]
        },
        "arena": {"models": list(MODELS), "questions": two, "matches_per_day": 4},
        "debate": {
            "kind": "arena",
            "models": list(MODELS),
            "matches_per_day": 2,
            "discussion_share": 1,
            "languages": ["French"],
            "translator": "f",
        },
    }
    studies = {
        name: {"kind": name, "models": ["a", "b", "c"]} | study | changes.get(name, {})
        for name, study in studies.items()
    }
    settings = {"routes": {"desk": {"api": "openai", "base_url": url, "concurrency": 16}}, "models": models}
    return make_lab(folder, settings, studies)


def marked_words_in(folder):
    """Each marked word in any file, however it is packed, with the files that hold it."""
    found = {}
    for path in (path for path in folder.rglob("*") if path.is_file()):
        for word in set(MARKED.findall(f"{path.relative_to(folder)} {readable(path)}".lower())):
            found.setdefault(word, []).append(str(path.relative_to(folder)))
    return found
