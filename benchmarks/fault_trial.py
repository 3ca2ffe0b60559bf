"""Run a study against a failing provider, kill it again and again, and audit what is left.

    python benchmarks/fault_trial.py [--asks 10000] [--kills 20] [--seed 1] [--keep DIR]

The provider is simulated, on loopback. The seed fixes which tries of which asks fail, and how far the run gets before
each kill. docs/money.md gives the method.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from litmus_pipeline.checks import reconcile
from litmus_pipeline.lab.copies import copy_segments
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.record.types import Attempt, Record

LITMUS_RUN = (sys.executable, "-c", "from litmus_pipeline.cli import main; main()", "run")
FAULT_RATE = 0.2
FAULTS = ("429", "5xx", "reset", "hang", "cut-off JSON", "error inside 200")
CHARGED = ("answer", "reset", "hang", "cut-off JSON")  # the model ran, whether or not its answer got through
MODELS = {f"model-{number}": f"route-{number % 2}" for number in range(10)}
USD_PER_CALL = 0.001
RESERVED_USD = 0.002

Asked = tuple[str, str]  # a model and a question


@dataclass
class Request:
    """A line of the provider's own log. A life is one start of Litmus, and each has its own key."""

    number: int
    asked: Asked
    life: int
    fate: str


@dataclass
class Provider:
    seed: int
    log: list[Request] = field(default_factory=list)
    tries: Counter[Asked] = field(default_factory=Counter)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while await self._exchange(reader, writer):
                pass
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        writer.close()

    async def _exchange(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        """Whether the connection stays open."""
        lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().splitlines()[1:-1]
        headers = dict(line.split(": ", 1) for line in lines)
        body = json.loads(await reader.readexactly(int(headers["content-length"])))
        asked = body["model"], body["messages"][-1]["content"]
        self.tries[asked] += 1
        dice = random.Random(f"{self.seed} {asked} {self.tries[asked]}")
        fate = dice.choice(FAULTS) if dice.random() < FAULT_RATE else "answer"
        self.log.append(request := Request(len(self.log), asked, int(headers["authorization"].split("-")[-1]), fate))
        await asyncio.sleep(dice.uniform(0.005, 0.05))
        if fate == "reset":
            writer.transport.abort()
            return False
        if fate == "hang":
            await reader.read()
            return False
        response = _response(request, dice)
        # Half of the cut-off bodies are cut by the connection closing, and half before their length was counted.
        closes = fate == "cut-off JSON" and dice.random() < 0.5
        writer.write(response[:-5] if closes else response)
        return not closes


def _response(request: Request, dice: random.Random) -> bytes:
    status = {"429": 429, "5xx": dice.choice([500, 502, 503, 529])}.get(request.fate, 200)
    if request.fate in CHARGED:
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": _text(request)}}
        usage = {"prompt_tokens": 10, "completion_tokens": 2, "cost": USD_PER_CALL}
        body = json.dumps({"model": request.asked[0], "choices": [choice], "usage": usage})
    else:
        body = json.dumps({"error": {"code": dice.choice([429, 502]) if status == 200 else status, "message": "busy"}})
    if request.fate == "cut-off JSON":
        body = body[: dice.randrange(10, len(body))]
    wait = "retry-after-ms: 20\r\n" if status == 429 else ""
    return (
        f"HTTP/1.1 {status} X\r\nx-number: {request.number}\r\n{wait}content-length: {len(body)}\r\n\r\n{body}".encode()
    )


def _text(request: Request) -> str:
    return "YES" if request.number % 3 else "NO"


@dataclass
class Trial:
    root: Path
    asks: int = 10_000
    kills: int = 20
    seed: int = 1
    concurrency: int = 32
    deadline_s: float = 2
    command: Sequence[str] = LITMUS_RUN
    starts: list[float] = field(default_factory=list)  # of each life
    statuses: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.provider = Provider(self.seed)

    async def run(self) -> None:
        async with await asyncio.start_server(self.provider.serve, "127.0.0.1", 0, backlog=1024) as server:
            self._write_lab(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
            dice, start_up_s = random.Random(self.seed), 0.0
            for number, mark in enumerate(sorted(dice.sample(range(1, self.asks), self.kills)), 1):
                process, logged = await self._start(), len(self.provider.log)
                if number % 4:
                    await self._until(process, logged + 1)
                    start_up_s = time.time() - self.starts[-1]
                    await self._until(process, mark)
                else:  # in the start-up, where the last kill is being recovered from
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._until(process, logged + 1), start_up_s * dice.uniform(0, 0.9))
                if process.returncode is None:
                    process.kill()
                self.statuses.append(await process.wait())
            for _ in range(2):  # to the end, and once more with nothing left to ask
                self.statuses.append(await (await self._start()).wait())

    async def _start(self) -> asyncio.subprocess.Process:
        environment = os.environ | {"LITMUS_LAB": str(self.root), "TRIAL_KEY": f"trial-key-{len(self.starts)}"}
        self.starts.append(time.time())
        with (self.root / "output.txt").open("a") as output:
            return await asyncio.create_subprocess_exec(*self.command, env=environment, stdout=output, stderr=output)

    async def _until(self, process: asyncio.subprocess.Process, requests: int) -> None:
        while len(self.provider.log) < requests and process.returncode is None:
            await asyncio.sleep(0.002)

    def _write_lab(self, url: str) -> None:
        route = {"api": "openai", "base_url": url, "key_env": "TRIAL_KEY"}
        route |= {"concurrency": self.concurrency, "deadline_s": self.deadline_s}
        model = {"max_tokens": 100, "price": {"input": 0, "output": RESERVED_USD / 100 * 1e6}}
        settings = {
            "title": "Fault trial (simulated provider)",
            "routes": dict.fromkeys(MODELS.values(), route),
            "models": {name: {"route": on, **model} for name, on in MODELS.items()},
            "max_usd_per_day": self.asks,  # never reached, but every call reserves against it
        }
        study = self.root / "studies" / "trial"
        study.mkdir(parents=True)
        (self.root / "litmus.yaml").write_text(json.dumps(settings))
        (study / "study.yaml").write_text(f"kind: counts\nmodels: {list(MODELS)}\nquestions: questions.csv\nrepeats: 1")
        rows = (f"q{number},Question {number}?\n" for number in range(self.asks // len(MODELS)))
        (study / "questions.csv").write_text("id,text\n" + "".join(rows))


class Audit:
    """The lab's records against the provider's log. `faults` yields whatever does not hold."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.lab = open_lab(trial.root)
        self.log = trial.provider.log
        archive = self.lab.archive
        self.planned = [slot for run in archive.runs for slot in archive.slots(run)]
        self.records = [
            record for run in archive.runs for sealed in archive.segments[run] for record in archive.originals(sealed)
        ]

    def faults(self) -> Iterator[str]:
        expected = [-signal.SIGKILL] * self.trial.kills + [0, 0]
        if self.trial.statuses != expected:
            yield f"exit statuses were {self.trial.statuses}; see output.txt in the lab"
        if any(request.life == len(expected) - 1 for request in self.log):
            yield "a run with nothing left to ask sent a request"
        settled = Counter(record.slot for record in self.records if record.outcome != "unsent")
        if not len(set(self.planned)) == len(self.planned) == self.trial.asks or settled != Counter(self.planned):
            yield f"{len(self.planned)} slots were planned, and {len(settled)} were settled {settled.total()} times"
        for life, lost in self.lost_by_life().items():
            if lost > 2 * self.trial.concurrency or life >= self.trial.kills:
                yield f"life {life} lost {lost} calls, more than a kill can have caught in flight"
        records, requests = defaultdict[Asked, list[Record]](list), defaultdict[Asked, list[Request]](list)
        for record in self.records:
            records[record.request["model"], record.request["messages"][-1]["content"]].append(record)
        for request in self.log:
            requests[request.asked].append(request)
        for asked in sorted({*records, *requests}):
            yield from (f"{asked}: {fault}" for fault in self._slot_faults(records[asked], requests[asked]))
        yield from self._money_faults()
        yield from self._total_faults()

    def _slot_faults(self, records: list[Record], requests: list[Request]) -> Iterator[str]:
        if any(record.outcome != "unsent" for record in records[:-1]):
            yield "asked again after it was settled"
        if {request.life for request in requests} - {self._life(record) for record in records}:
            yield "a request has no record"
        lost = False
        for record in records:
            if record.resent != lost:
                yield f"resent is {record.resent}"
            lost |= record.attempts[-1].fault == "lost"
            yield from self._record_faults(record, [each for each in requests if each.life == self._life(record)])

    def _record_faults(self, record: Record, requests: list[Request]) -> Iterator[str]:
        # An attempt that ended in a fault need not have reached the provider; every other must match its log.
        heard = [_number(attempt) for attempt in record.attempts if not attempt.fault]
        if len(requests) > len(record.attempts):
            yield f"{len(requests)} requests, but {len(record.attempts)} attempts"
        if heard != [request.number for request in requests if request.number in heard]:
            yield "holds a response that the provider did not give it"
            return
        fates = [attempt.fault or self.log[_number(attempt)].fate for attempt in record.attempts]
        failures = sum(fate not in ("answer", "429", "lost") for fate in fates)
        right = "reply" if fates[-1] == "answer" else "error" if failures == 2 else "unsent"
        if record.outcome != right or "answer" in fates[:-1] or failures > (2 if right == "error" else 1):
            yield f"{record.outcome} after {fates}"

    def _money_faults(self) -> Iterator[str]:
        replies = sum(record.outcome == "reply" for record in self.records)
        known, held, charged = self.usd()
        if known != round(replies * USD_PER_CALL, 6):
            yield f"{replies} replies cost ${known}"
        lines = [line for path in self.trial.root.glob("data/spend/*.jsonl") for line in path.read_text().splitlines()]
        counted = sum(json.loads(line)["amount"] for line in lines if line.endswith("}")) / 1e12
        if charged > min(known + held, counted):
            yield f"the provider charged ${charged}; records account for ${known + held}, and the cap for ${counted}"
        # A kill can fall between the line in the spend file and the line in the record, for one call.
        if abs(counted - known - held) > self.trial.kills * RESERVED_USD + 1e-6:
            yield f"records account for ${known + held}, but the cap for ${counted}"

    def _total_faults(self) -> Iterator[str]:
        archive = self.lab.archive
        store = RunStore(archive, self.lab.cache, logged_studies(archive))
        copy_segments(archive, archive.runs.values(), costs=True)
        for run in archive.runs.values():
            store.parse(run)
            store.score(run)
        for check in (reconcile.originals, reconcile.copies, reconcile.outcomes, reconcile.scores):
            if mismatch := reconcile.mismatch(check(store)):
                yield mismatch
        given = {
            (record.slot.item, record.slot.model): (
                ("reply", _text(self.log[_number(record.attempts[-1])])) if record.outcome == "reply" else ("error", "")
            )
            for record in self.records
            if record.outcome != "unsent"
        }
        calls = [call for run in archive.runs.values() for call in store.calls(run)]
        if {(call.item, call.model): (call.outcome, call.text) for call in calls} != given:
            yield "the parsed calls differ from what the provider answered"
        if self.trial.command == LITMUS_RUN:
            with (self.lab.site / "data" / "trial" / "answers.csv").open(encoding="utf-8-sig") as file:
                rows = sorted((row["item"], row["model"], row["outcome"]) for row in csv.DictReader(file))
            if rows != sorted((*place, outcome) for place, (outcome, _) in given.items()):
                yield "the site's answers differ from the records"

    def _life(self, record: Record) -> int:
        at = record.attempts[0].at
        return sum(start <= at.timestamp() for start in self.trial.starts) - 1 if at else -1

    def lost_by_life(self) -> Counter[int]:
        return Counter(self._life(record) for record in self.records if record.attempts[-1].fault == "lost")

    def usd(self) -> tuple[float, float, float]:
        """Known costs, reservations kept, and what the provider charged."""
        known = sum(record.cost_usd or 0 for record in self.records)
        held = sum(record.held_usd or 0 for record in self.records)
        charged = sum(request.fate in CHARGED for request in self.log) * USD_PER_CALL
        return round(known, 6), round(held, 6), round(charged, 6)

    def figures(self) -> dict[str, object]:
        outcomes, fates = Counter(record.outcome for record in self.records), Counter(each.fate for each in self.log)
        known, held, charged = self.usd()
        return {
            "slots": len(self.planned),
            "replies": outcomes["reply"],
            "errors": outcomes["error"],
            "kills": self.trial.statuses.count(-signal.SIGKILL),
            "requests in the provider's log": len(self.log),
            "attempts in the records": sum(len(record.attempts) for record in self.records),
            **{f"fault: {fault}": fates[fault] for fault in FAULTS},
            "calls in flight at a kill": self.lost_by_life().total(),
            "most at one kill": max(self.lost_by_life().values(), default=0),
            "slots marked resent": sum(record.resent and record.outcome != "unsent" for record in self.records),
            "known costs, USD": known,
            "reservations kept, USD": held,
            "charged by the provider, USD": charged,
        }


def _number(attempt: Attempt) -> int:
    return int(attempt.headers["x-number"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--asks", type=int, default=10_000, help=f"a multiple of {len(MODELS)}")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="make the lab in this new folder, and leave it there")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial((given.keep or Path(folder)).resolve(), given.asks, given.kills, given.seed)
        asyncio.run(trial.run())
        audit = Audit(trial)
        for name, figure in audit.figures().items():
            print(f"{name:<32}{figure:>10,}")
        faults = list(audit.faults())
    print("\n".join(faults[:20]) or "Every slot was settled exactly once, and every total reconciles.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
