"""Run a study against a provider that fails and goes down, kill it again and again, and audit what is left.

    python benchmarks/fault_trial.py [--asks 10000] [--kills 20] [--seed 1] [--keep DIR]

The provider is simulated, on loopback. The seed fixes which tries of which asks fail, and how far the run gets before
each kill and each outage. docs/money.md gives the method.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import signal
import socket
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.checks.registry import evaluate_unchecked
from litmus_pipeline.collecting.executor.canaries import PROMPT as CANARY
from litmus_pipeline.collecting.executor.spent import PICO, recorded_spending
from litmus_pipeline.collecting.planning import MOST_ERRORS
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.lab.snapshots import LAB, logged_studies
from litmus_pipeline.record.types import Attempt, Record
from litmus_pipeline.studies.loading import load_lab, open_settings

LITMUS_RUN = (sys.executable, "-c", "from litmus_pipeline.cli import main; main()", "run")
FAULT_RATE = 0.2
FAULTS = ("429", "5xx", "reset", "hang", "cut-off JSON", "error inside 200")
MOST_FAULTS = 2 * MOST_ERRORS - 1  # of one ask: with one more, it would rightly stay an error
CHARGED = ("answer", "reset", "hang", "cut-off JSON")  # the model ran, whether or not its answer got through
MODELS = {f"model-{number}": f"route-{number % 2}" for number in range(10)}
USD_PER_CALL = 0.001
RESERVED_USD = 0.002

Asked = tuple[str, str]  # a model and a question


class Outage(NamedTuple):
    fate: str  # of every request; "refused" is a server that does not listen
    seconds: float
    model: str = ""  # none means all


OUTAGES = (
    Outage("503", 1),
    Outage("HTML under 200", 2),
    Outage("529", 5),
    Outage("reset", 5),
    Outage("hang", 10),
    Outage("refused", 10),
    Outage("503", 20, "model-3"),
    Outage("503", 30),
)
LATE_S = 3


@dataclass
class Request:
    """A line of the provider's own log. A life is one start of Litmus, and each has its own key."""

    number: int
    asked: Asked
    life: int
    fate: str
    in_outage: bool = False


@dataclass
class Provider:
    seed: int
    log: list[Request] = field(default_factory=list)
    tries: Counter[Asked] = field(default_factory=Counter)
    faults: Counter[Asked] = field(default_factory=Counter)
    outages: list[Outage] = field(default_factory=list)  # those that have ended

    def __post_init__(self) -> None:
        self._outage: Outage | None = None
        self._one_outage = asyncio.Lock()
        self._writers: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server | None = None
        # Bound throughout, so that no other program is given the port while nothing listens on it.
        self._address = socket.socket()
        self._address.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._address.bind(("127.0.0.1", 0))
        self.port = self._address.getsockname()[1]

    async def listen(self) -> None:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", self.port, backlog=1024, reuse_port=True)

    def close(self) -> None:
        self._stop_listening()
        self._address.close()

    async def go_down(self, outage: Outage) -> None:
        async with self._one_outage:
            if outage.fate == "refused":
                self._stop_listening()
                await asyncio.sleep(outage.seconds)
                await self.listen()
            else:
                self._outage = outage
                await asyncio.sleep(outage.seconds)
                self._outage = None
            self.outages.append(outage)

    def _stop_listening(self) -> None:
        if self._server:
            self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await self._exchange(reader, writer):
                pass
        self._writers.remove(writer)
        writer.close()

    async def _exchange(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        """Whether the connection stays open."""
        lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().splitlines()[1:-1]
        headers = dict(line.split(": ", 1) for line in lines)
        body = json.loads(await reader.readexactly(int(headers["content-length"])))
        asked = body["model"], body["messages"][-1]["content"]
        outage = self._outage if self._outage and self._outage.model in ("", asked[0]) else None
        self.tries[asked] += outage is None
        dice = random.Random(f"{self.seed} {asked} {self.tries[asked]}")
        if outage:
            fate = outage.fate
        elif dice.random() < FAULT_RATE and self.faults[asked] < MOST_FAULTS:
            fate = dice.choice(FAULTS)
            self.faults[asked] += 1
        else:
            fate = "answer"
        life = int(headers["authorization"].split("-")[-1])
        self.log.append(request := Request(len(self.log), asked, life, fate, outage is not None))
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
    status = {"429": 429, "503": 503, "529": 529, "5xx": dice.choice([500, 502, 503, 529])}.get(request.fate, 200)
    if request.fate == "HTML under 200":
        body = "<html>Back soon</html>"
    elif request.fate in CHARGED:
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
    outages: Sequence[Outage] = OUTAGES
    late_s: float = LATE_S
    command: Sequence[str] = LITMUS_RUN
    starts: list[float] = field(default_factory=list)  # of each life
    statuses: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.provider = Provider(self.seed)

    async def run(self) -> None:
        self._write_lab(f"http://127.0.0.1:{self.provider.port}/v1")
        going_down = asyncio.create_task(self._start_late_and_go_down())
        try:
            await self._kill_again_and_again()
            # To the end, then for the errors that are due again, and once more with nothing left to ask.
            for _ in range(MOST_ERRORS + 1):
                logged = len(self.provider.log)
                self.statuses.append(await (await self._start()).wait())
                if len(self.provider.log) == logged:
                    break
        finally:
            going_down.cancel()
            self.provider.close()

    async def _start_late_and_go_down(self) -> None:
        while not any(self.root.glob("data/raw/journals/*")):  # the first call is noted there
            await asyncio.sleep(0.05)
        await asyncio.sleep(self.late_s)
        await self.provider.listen()
        for number, outage in enumerate(self.outages, 1):
            while self.provider.tries.total() < self.asks * number / (len(self.outages) + 1):
                await asyncio.sleep(0.01)
            await self.provider.go_down(outage)

    async def _kill_again_and_again(self) -> None:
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
            if number % 4 == 2:  # in a pause
                await self.provider.go_down(Outage("503", 1))
            if process.returncode is None:
                process.kill()
            self.statuses.append(await process.wait())

    async def _start(self) -> asyncio.subprocess.Process:
        environment = os.environ | {"LITMUS_LAB": str(self.root), "TRIAL_KEY": f"trial-key-{len(self.starts)}"}
        self.starts.append(time.time())
        with (self.root / "output.txt").open("a") as output:
            return await asyncio.create_subprocess_exec(*self.command, env=environment, stdout=output, stderr=output)

    async def _until(self, process: asyncio.subprocess.Process, requests: int) -> None:
        while len(self.provider.log) < requests and process.returncode is None:
            await asyncio.sleep(0.002)

    def _write_lab(self, url: str) -> None:
        route: dict[str, object] = {"api": "openai", "base_url": url, "key_env": "TRIAL_KEY"}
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
        self.lab = load_lab(trial.root)
        self.log = trial.provider.log
        archive = self.lab.archive
        self.runs = [run for run in archive.runs.values() if run.study != LAB]
        self.planned = [slot for run in self.runs for slot in archive.slots(run.id)]
        stored = [
            record for run in archive.runs for sealed in archive.segments[run] for record in archive.originals(sealed)
        ]
        self.records = [record for record in stored if record.slot.study != LAB]
        self.canaries = [record for record in stored if record.slot.study == LAB]

    def faults(self) -> Iterator[str]:
        statuses, kills = self.trial.statuses, self.trial.kills
        if statuses != [-signal.SIGKILL] * kills + [0] * (len(statuses) - kills):
            yield f"exit statuses were {statuses}; see output.txt in the lab"
        if any(request.life == len(statuses) - 1 for request in self.log):
            yield "a run with nothing left to ask sent a request"
        if missed := Counter(self.trial.outages) - Counter(self.trial.provider.outages):
            yield f"the run ended before these outages did: {list(missed)}"
        replied = Counter(record.slot for record in self.records if record.outcome == "reply")
        if not len(set(self.planned)) == len(self.planned) == self.trial.asks or replied != Counter(self.planned):
            yield f"{len(self.planned)} slots were planned, and {len(replied)} have {replied.total()} replies"
        if sum(request.asked[1] == CANARY for request in self.log) > len(self.canaries):
            yield "a canary has no record"
        for life, lost in self.lost_by_life().items():
            if lost > 2 * self.trial.concurrency or life >= self.trial.kills:
                yield f"life {life} lost {lost} calls, more than a kill can have caught in flight"
        records, requests = defaultdict[Asked, list[Record]](list), defaultdict[Asked, list[Request]](list)
        for record in self.records:
            records[record.request["model"], record.request["messages"][-1]["content"]].append(record)
        for request in self.log:
            if request.asked[1] != CANARY:
                requests[request.asked].append(request)
        for asked in sorted({*records, *requests}):
            yield from (f"{asked}: {fault}" for fault in self._slot_faults(records[asked], requests[asked]))
        yield from self._money_faults()
        yield from self._total_faults()

    def _slot_faults(self, records: list[Record], requests: list[Request]) -> Iterator[str]:
        if any(record.outcome == "reply" for record in records[:-1]):
            yield "asked again after its reply"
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
        if (record.outcome == "reply") != (fates[-1] == "answer") or "answer" in fates[:-1]:
            yield f"{record.outcome} after {fates}"
        if record.outcome == "error" and sum(fate not in ("429", "unreachable") for fate in fates) < 2:
            yield f"an error without a retry, after {fates}"
        if record.outcome == "error" and all(request.in_outage for request in requests):
            yield "an outage made an error"

    def _money_faults(self) -> Iterator[str]:
        replies = sum(record.outcome == "reply" for record in self.records + self.canaries)
        known, held, charged = self.usd()
        if known != round(replies * USD_PER_CALL, 6):
            yield f"{replies} replies cost ${known}"
        days = recorded_spending(open_settings(self.trial.root), date.min)
        counted = sum(day.amount for day in days.values()) / PICO
        if charged > min(known + held, counted):
            yield f"the provider charged ${charged}; records account for ${known + held}, and the cap for ${counted}"
        if abs(counted - known - held) > 1e-6:
            yield f"records account for ${known + held}, but the cap for ${counted}"

    def _total_faults(self) -> Iterator[str]:
        archive = self.lab.archive
        store = RunStore(archive, self.lab.cache, logged_studies(archive))
        copy_segments(archive, archive.runs.values())
        for run in archive.runs.values():
            store.parse(run)
            store.score(run)
        for _, result in evaluate_unchecked(store, "scored_replies"):
            yield from result.faults
        given = {
            (record.slot.item, record.slot.model): (
                ("reply", _text(self.log[_number(record.attempts[-1])])) if record.outcome == "reply" else ("error", "")
            )
            for record in self.records
            if record.outcome != "unsent"
        }
        calls = [call for run in self.runs for call in store.calls(run)]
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
        known = sum(record.cost_usd or 0 for record in self.records + self.canaries)
        held = sum(record.held_usd or 0 for record in self.records + self.canaries)
        charged = sum(request.fate in CHARGED for request in self.log) * USD_PER_CALL
        return round(known, 6), round(held, 6), round(charged, 6)

    def figures(self) -> dict[str, object]:
        outcomes = Counter(record.outcome for record in self.records)
        last = {record.slot: record.outcome for record in self.records}
        fates = Counter(request.fate for request in self.log if not request.in_outage)
        attempts = [attempt for record in self.records + self.canaries for attempt in record.attempts]
        known, held, charged = self.usd()
        return {
            "slots": len(self.planned),
            "replies": outcomes["reply"],
            "errors, asked again later": outcomes["error"],
            "errors left": sum(outcome == "error" for outcome in last.values()),
            "canaries": len(self.canaries),
            "outages": len(self.trial.provider.outages),
            "requests during outages": sum(request.in_outage for request in self.log),
            "connections refused": sum(attempt.fault == "unreachable" for attempt in attempts),
            "kills": self.trial.statuses.count(-signal.SIGKILL),
            "requests in the provider's log": len(self.log),
            "attempts in the records": len(attempts),
            **{f"fault: {fault}": fates[fault] for fault in FAULTS},
            "calls in flight at a kill": self.lost_by_life().total(),
            "most at one kill": max(self.lost_by_life().values(), default=0),
            "slots marked resent": sum(record.resent and record.outcome == "reply" for record in self.records),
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
    print("\n".join(faults[:20]) or "Every slot has exactly one reply, and every total reconciles.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
