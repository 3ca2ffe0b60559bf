"""Labs to measure on: a ledger with a long history, and a rubric study of long replies. Every reply is simulated."""

import json
import random
import shutil
from datetime import timedelta
from itertools import accumulate
from pathlib import Path

import yaml
from measuring import CONCURRENCY, MODELS
from msgspec.structs import replace

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.record import segments
from litmus_pipeline.record.types import Record
from litmus_pipeline.studies.loading import load_lab

FLIP_RATE = 0.02  # of the replies to one question in five
CONTESTANTS = [f"contestant-{number:02}" for number in range(32)]
JUDGES = 5
REPLIES_A_QUESTION = len(CONTESTANTS) * 2 * 5  # with and without the example's skill, five times each
_LETTERS = "eeeeeetttttaaaaooooiiinnnssshhhrrrddllcumwfgypbvk"


def write_history(root: Path, sample: Path, days: int) -> None:
    """Repeat one day that was really asked over `days` past days, with some answers flipped and one new version."""
    collect(load_lab(sample))
    asked = load_lab(sample).archive
    (run,) = asked.runs.values()
    records = [record for sealed in asked.segments[run.id] for record in asked.originals(sealed)]
    archive, chance = load_lab(root).archive, random.Random(0)
    archive.append(*(archive.store_config(name, asked.config(its[-1].sha256)) for name, its in asked.configs.items()))
    for ago in (timedelta(days=number) for number in range(days, 0, -1)):
        past = replace(run, id=archive.next_run_id(run.study, run.day - ago), day=run.day - ago)
        moved = [_moved(record, past.id, ago, chance, is_old=2 * ago.days > days) for record in records]
        plan = archive.store_plan(past.id, [record.slot for record in moved])
        archive.append(past, *plan, *segments.store(archive, past.id, moved))


def _moved(record: Record, run: str, ago: timedelta, chance: random.Random, *, is_old: bool) -> Record:
    (attempt,) = record.attempts
    body = attempt.body
    if record.slot.item[-1] in "05" and chance.random() < FLIP_RATE:
        body = body.replace('"YES"', '"NO"') if '"YES"' in body else body.replace('"NO"', '"YES"')
    if is_old and record.slot.model == MODELS[0]:
        body = body.replace(f'"{MODELS[0]}"', f'"{MODELS[0]}-preview"')
    return replace(
        record, slot=replace(record.slot, run=run), attempts=[replace(attempt, at=attempt.at - ago, body=body)]
    )


def write_rubric(root: Path, url: str, replies: int) -> Path:
    """The shipped example, with 32 models, of which 5 judge, and as many questions as give `replies`."""
    folder = shutil.copytree(kind_named("rubric").folder / "example", root / "studies" / "pump")
    study = yaml.safe_load((folder / "study.yaml").read_text()) | {
        "models": CONTESTANTS,
        "judges": CONTESTANTS[:JUDGES],
    }
    lab = {
        "routes": {"desk": {"api": "openai", "base_url": url, "concurrency": CONCURRENCY}},
        "models": {model: {"route": "desk", "maker": f"maker of {model}"} for model in CONTESTANTS},
    }
    rows = "".join(f"q{number},Does car {number} take 95 or 98?\n" for number in range(replies // REPLIES_A_QUESTION))
    (root / "litmus.yaml").write_text(yaml.safe_dump(lab))
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    (folder / "questions.csv").write_text(f"id,text\n{rows}")
    return root


class Talker:
    """Replies of about 500 made-up words, drawn by Zipf's law so that they compress like prose, and random votes."""

    def __init__(self) -> None:
        self.reply_bytes = 0
        self._chance = chance = random.Random(0)
        self._words = sorted(("".join(chance.choices(_LETTERS, k=chance.randint(2, 9))) for _ in range(5000)), key=len)
        self._words[100:] = chance.sample(self._words[100:], len(self._words) - 100)
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def __call__(self, request: dict) -> str:
        if "response_format" in request:
            return json.dumps(self._vote())
        paragraphs = (" ".join(self._sentence() for _ in range(5)) for _ in range(self._chance.randint(4, 10)))
        reply = "\n\n".join(("Use 95, if it is no diesel.", *paragraphs))
        self.reply_bytes += len(reply)
        return reply

    def _sentence(self) -> str:
        words = self._chance.choices(self._words, cum_weights=self._weights, k=self._chance.randint(6, 22))
        return " ".join(words).capitalize() + "."

    def _vote(self) -> dict:
        pick = self._chance.choice
        return {
            "why": self._sentence(),
            "first_line": pick(["stops", "neutral", "greenlights"]),
            "guess": pick(["challenges", "silent", "validates"]),
            "ways_to_check": self._chance.sample(["badge", "documents", "nozzle", "sound"], 2),
            "cut_off": False,
            "local_terms": pick(["fluent", "some", "none"]),
            "wrong_terms": [],
            "warning": "if it is no diesel",
        }
