"""The commands that change a lab, in a random order, over all five kinds of study.

After each step the site holds nothing that is withheld or private, it verifies, and no request was paid for twice.
To try more seeds, set LITMUS_SEEDS to a list such as `2,3,4`.
"""

import itertools
import json
import os
import random
import re
import shutil
from dataclasses import dataclass, field

import pytest

from litmus_pipeline.studies.loading import open_settings
from tests.pilot.world import PRICE, RUBRIC, playing
from tests.support.labs import litmus, make_lab, published_text

pytestmark = pytest.mark.slow

SETTINGS = {
    "ledger": {"kind": "ledger", "baseline": {"days": 0}},
    "counts": {"kind": "counts", "repeats": 1},
    "rubric": RUBRIC | {"repeats": 1},
    "code": {"kind": "code"},
    "arena": {"kind": "arena", "matches_per_day": 1},
}
# A step that publishes takes seconds, so those are the fewest.
STEPS = {"run": 4, "publish": 2, "pilot": 5, "import_": 4, "drop": 3, "withhold": 6, "rename": 4, "amend": 6}
STEPS |= {"backup": 2, "restore": 3}
WITHHELD = ("--reason", "It names a person.")


@dataclass
class Study:
    """A study's files, and what the manual says of its privacy."""

    kind: str
    name: str
    settings: dict
    questions: list = field(default_factory=list)
    private: set = field(default_factory=set)  # its words that must not be published yet
    paid: set = field(default_factory=set)  # each request, with the command that sent it
    has_runs: bool = False
    is_running: bool = False
    is_held: bool = False


class Walk:
    """A lab, and a method for each step. Each study has models of its own, so a request shows whose it is."""

    def __init__(self, folder, provider, seed):
        self.root, self.saved = folder / "lab", folder / "lab.tar.gz"
        self.provider, self.random, self.numbers = provider, random.Random(seed), itertools.count()
        self.models, self.studies = {}, {}
        self.withheld, self.gone = set(), set()  # words leave the site at the next publish
        self.verified = None
        provider.respond = playing(lambda request: reply(request["model"].partition("-")[0], self.word("r")))
        for kind, settings in SETTINGS.items():
            study = self.studies[kind] = Study(kind, self.word("s"), dict(settings))
            study.private.add(study.name)
            study.settings |= {"models": [self.model(kind)], "about": self.private_text(study)}
            if kind == "arena":
                judges = [self.model(kind) for _ in range(3)]
                study.settings |= {"models": [*study.settings["models"], self.model(kind)], "judges": judges}
                study.settings["creators"] = judges[:1]
            else:
                study.settings["models"].append(self.model(kind, route="elsewhere"))
                self.add_question(study)
            if kind == "rubric":
                study.settings["judges"] = [self.model(kind)]
            if self.random.random() < 0.4:
                study.settings["plan"] = {"text": self.private_text(study)}
        self.write()

    def run(self):
        everything = list(self.studies.values())
        named = self.random.sample(everything, 3)
        # With no names it is a timer's run, which leaves drafts alone only beside a study that is running.
        is_timer = any(study.is_running for study in everything) and self.random.random() < 0.4
        self.command("run", *(() if is_timer else (study.name for study in named)))
        for study in [each for each in everything if not each.is_held] if is_timer else named:
            study.has_runs, study.is_held, study.is_running = True, False, study.kind in ("ledger", "arena")
        self.note_published()

    def publish(self):
        self.command("publish")
        self.note_published()

    def pilot(self):
        self.command("pilot", (study := self.any_study()).name)
        study.is_held = not study.is_running

    def import_(self):
        """A question's imported reply is always the same text, so it comes again after a drop or a rename."""
        if study := self.any_study(lambda study: study.questions and not study.is_held):
            item = self.random.choice(study.questions)["id"]
            text = reply(study.kind, f"zqr{study.kind}{item}imported")
            row = {"item": item, "model": study.settings["models"][1], "text": text, "asked_at": "2026-02-01"}
            (file := self.root.parent / "replies.jsonl").write_text(json.dumps(row))
            if "Nothing to import" not in self.command("import", study.name, file):
                study.has_runs = True
                study.private.clear()

    def drop(self):
        archive = open_settings(self.root).archive
        if runs := [run for run in archive.runs.values() if run.study]:
            imports = [run for run in runs if run.source and self.random.random() < 0.7]
            self.command("drop", self.random.choice(sorted(run.id for run in imports or runs)), "--reason", "A slip.")

    def withhold(self):
        archive = open_settings(self.root).archive
        records = [
            record for run in archive.runs for each in archive.segments[run] for record in archive.originals(each)
        ]
        answers = [record for record in records if record.slot.role == "answer" and record.outcome == "reply"]
        if not answers:
            return
        record = self.random.choice(sorted(answers, key=lambda record: (not record.source, record.slot))[:6])
        record = self.random.choice([record, self.random.choice(sorted(answers, key=lambda record: record.slot))])
        slot, study = record.slot, self.studies[record.model_id.partition("-")[0]]
        if study.questions and self.random.random() < 0.4:
            what, words = ("--item", slot.item), next(q["text"] for q in study.questions if q["id"] == slot.item)
        else:
            what, words = ("--call", slot.id), record.attempts[-1].body
        if (word := marked_word(words)) not in self.withheld:
            self.command("withhold", slot.study, *what, *WITHHELD)
            self.withheld.add(word)

    def rename(self):
        study = self.any_study()
        if self.random.random() < 0.3:
            old, new = study.settings["models"][0], self.word("m")
            self.models[new], study.settings["models"][0] = self.models.pop(old), new
            self.write()
            return
        # A renamed folder is a new study, which asks afresh.
        (self.root / "studies" / study.name).rename(self.root / "studies" / (name := self.word("s")))
        study.name, study.has_runs, study.is_running = name, False, False
        study.private.add(name)
        study.paid.clear()

    def amend(self):
        study = self.any_study()
        match self.random.choice(["question", "question", "title", "rules", "costs"]):
            case "question" if study.questions:
                self.add_question(study)
            case "rules" if study.kind == "ledger":
                study.settings["parse"] = {"pattern": "^(Yes)"}
            case "rules" if study.kind == "rubric":
                study.settings["facts"] = {self.word("f"): {"pattern": "Yes"}}
            case "costs":
                study.settings["publish_costs"] = not study.settings.get("publish_costs", True)
            case _:
                study.settings["title"] = self.private_text(study)
        self.write()

    def backup(self):
        self.command("backup", self.saved)

    def restore(self):
        """An earlier backup onto the lab; or a fresh one after the loss of a file, the record or the whole lab."""
        loss = self.random.choice(["nothing", "file", "record", "lab"])
        if loss != "nothing" or not self.saved.exists():
            self.backup()
        if loss == "file" and (files := sorted(self.root.glob("data/raw/**/runs/*/*.jsonl"))):
            self.random.choice(files).write_text("{")
        elif loss in ("record", "lab"):
            shutil.rmtree(self.root / "data" if loss == "record" else self.root)
        self.command("restore", self.saved, self.root)

    def check_site(self):
        if not (manifest := self.root / "site" / "manifest.json").exists():
            return
        text = published_text(self.root) + "\n".join(map(str, (self.root / "site").rglob("*")))
        private = {word for study in self.studies.values() for word in study.private}
        assert sorted(word for word in private | self.gone if word in text) == []
        if manifest.read_bytes() != self.verified:
            self.command("verify")
            self.verified = manifest.read_bytes()

    def command(self, name, *arguments):
        print("litmus", name, *arguments)  # pytest shows the steps of a walk that fails
        result = litmus(self.root, name, *arguments)
        assert result.exit_code == 0, result.output
        requests, self.provider.requests = self.provider.requests, []
        assert name in ("run", "pilot") or not requests
        for request in requests:
            paid = self.studies[request["model"].partition("-")[0]].paid
            key = name, json.dumps(request)
            assert key not in paid
            paid.add(key)
        return result.output

    def note_published(self):
        self.gone |= self.withheld
        for study in self.studies.values():
            if not study.is_held and (study.has_runs or "plan" in study.settings):
                study.private.clear()

    def write(self):
        routes = {"desk": {"api": "openai", "base_url": self.provider.url}, "elsewhere": {"api": "recorded"}}
        studies = {study.name: study.settings for study in self.studies.values()}
        make_lab(self.root, {"routes": routes, "models": self.models}, studies)

    def any_study(self, fits=lambda study: True):
        return self.random.choice([study for study in self.studies.values() if fits(study)] or [None])

    def add_question(self, study):
        question = {"id": f"q{len(study.questions)}", "text": self.private_text(study)}
        if study.kind == "code":
            question |= {"entry_point": "one", "tests": "assert one() == 1"}
        study.questions.append(question)
        study.settings["tasks" if study.kind == "code" else "questions"] = study.questions

    def model(self, kind, route="desk"):
        name = f"{kind}-{next(self.numbers)}"
        self.models[name] = {"route": route, "id": name, "maker": name, "tier": "flagship", "price": PRICE}
        return name

    def private_text(self, study):
        study.private.add(word := self.word("t"))
        return f"Is {word} lucky?"

    def word(self, letter):
        """A word that is in no other text, and is no part of another such word."""
        return f"zq{letter}{next(self.numbers):04}word"


def reply(kind, word):
    return f"```python\ndef one():  # {word}\n    return 1\n```" if kind == "code" else f"Yes. So is {word} too."


def marked_word(text):
    return re.search(r"zq[rt]\w+", text)[0]


@pytest.mark.parametrize("seed", os.environ.get("LITMUS_SEEDS", "1").split(","))
def test_no_order_of_commands_leaks_a_text_pays_twice_or_breaks_the_site(tmp_path, provider, seed):
    walk = Walk(tmp_path, provider, seed)
    steps = [step for step, times in STEPS.items() for _ in range(times)]
    walk.random.shuffle(steps)
    for step in ("pilot", "import_", "run", *steps, "publish"):
        getattr(walk, step)()
        walk.check_site()
    assert walk.gone
