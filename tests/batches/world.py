"""Small labs whose route sends batches to the stand-in."""

import json
import re

from litmus_pipeline.collecting.collector import RunOptions, collect, collecting
from litmus_pipeline.record.batches import open_batches
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.batches.stand_in import FULL_USD, KEY, PRICE
from tests.support.labs import make_lab

HALF_USD = FULL_USD / 2
RUBRIC = {
    "kind": "rubric",
    "models": ["m0"],
    "repeats": 1,
    "judges": ["m1"],
    "min_votes": 1,
    "fields": {"kind": {"type": "yes_no"}},
    "checks": [{"field": "kind", "points": {"yes": 4, "no": 0}}],
}


def answer_or_vote(prompt):
    return json.dumps({"kind": True}) if "Surely" in prompt else f"Surely. {prompt}"


def echo(prompt):
    """A reply that shows which question it is to."""
    return f"YES\u2028{re.search(r'Is ([0-9]+) lucky', prompt)[1]}"


def lab_for(folder, server, *, route=None, model=None, name="desk", study=None, questions=3, models=1, **settings):
    """The ledger `daily`, unless `study` says otherwise. A run looks at its batches once, and does not wait."""
    given = {"api": server.dialect.api, "base_url": server.url, "key_env": "STAND_IN_KEY"}
    names = [f"m{number}" for number in range(models)]
    shared = {"route": name, "price": PRICE, "max_tokens": 100, "tier": "flagship", **(model or {})}
    lab = {
        "routes": {name: given | {"batch": True, "batch_wait_s": 0} | (route or {})},
        "models": {each: {"maker": each, **shared} for each in names},
    }
    study = study or {"kind": "ledger", "baseline": {"days": 0}}
    rows = "".join(f"q{number},Is {number} lucky?\n" for number in range(questions))
    files = {"studies/daily/q.csv": f"id,text\n{rows}", ".env": f"STAND_IN_KEY={KEY}\n"}
    return make_lab(folder, lab | settings, {"daily": {"models": names, "questions": "q.csv"} | study}, files)


def run(root, server, **options):
    return collect(load_lab(root, server.clock), **options)


def has_work(root, server):
    with collecting(load_lab(root, server.clock), RunOptions()) as collector:
        return collector.has_work()


def records(root):
    archive = open_settings(root).archive
    return [record for sealed in archive.segments.values() for each in sealed for record in archive.originals(each)]


def replies(root):
    """Canaries are left out."""
    return [record for record in records(root) if record.outcome == "reply" and record.slot.role != "probe"]


def still_open(root):
    return open_batches(open_settings(root).archive)


def is_create(method, path):
    return method == "POST" and path.endswith(("/batches", ":batchGenerateContent"))


def once(test, effect=lambda: True):
    """A hook for the stand-in that acts on the first request that passes `test`."""
    done = []

    def hook(method, path):
        if test(method, path) and not done:
            done.append(True)
            return effect()
        return None

    return hook
