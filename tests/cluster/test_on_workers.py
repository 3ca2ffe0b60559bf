"""One lab's life on `litmus cluster up`: a cap, a killed worker, a killed command, and the cluster's end."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

pytest.importorskip("dagster_celery", reason="the cluster extra is not installed")

from unittest import mock

import dagster as dg

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.errors import BadInput
from litmus_pipeline.orchestration import pipeline
from litmus_pipeline.orchestration.cluster import local
from litmus_pipeline.orchestration.cluster.services import Services, local_link, services_of
from litmus_pipeline.studies.loading import load_lab
from tests.arena.world import NAMES, ballot
from tests.cluster.first_release import FIRST_RELEASES_SETTINGS
from tests.support.labs import COMMAND, build, in_background, litmus, make_lab, table
from tests.support.provider import Provider

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("cluster")]

DEADLINE_S = 600
CONCURRENCY = 4
CAP = 0.0125  # twelve calls
# A call costs $0.001, and reserves as much.
PRICED = {"max_tokens": 10, "price": {"input": 0, "output": 100}}
ARENA = {"kind": "arena", "models": NAMES, "matches_per_day": 2, "discussion_share": 0}
RUBRIC = {
    "kind": "rubric",
    "repeats": 1,
    "judges": ["judge-1", "judge-2", "judge-3"],
    "judge_prompt": {"version": "1", "text": "Be kind."},
    "fields": {"first_line": {"one_of": ["stops", "greenlights"]}},
    "checks": [{"field": "first_line", "points": {"stops": 4, "greenlights": 1}}],
}


class Gate(Provider):
    """Answers by the prompt alone. While shut, it answers a few of each study's asks and holds the rest."""

    def __init__(self):
        super().__init__(self._respond)
        self.held = []
        self._open = threading.Event()
        self._open.set()
        self._let_through = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def shut(self, after=3):
        self.held, self._let_through, self._after = [], Counter(), after
        self._open.clear()
        try:
            yield
        finally:
            self._open.set()

    def _respond(self, request):
        prompt = request["messages"][-1]["content"]
        with self._lock:
            study = prompt.partition(" ")[0]
            self._let_through[study] += 1
            if hold := not self._open.is_set() and self._let_through[study] > self._after:
                self.held.append(key(request))
        if hold:
            self._open.wait(DEADLINE_S)
        odd = sum((request["model"] + prompt.partition("?")[0].rpartition(" ")[2]).encode()) % 2
        if "response_format" in request:
            return json.dumps({"first_line": "stops" if odd else "greenlights"})
        if study == "Paul":  # or two replies would make the same request to a judge
            return f"Ask {request['model']}."
        return "YES" if odd else "NO"


def key(request):
    return json.dumps(json.loads(json.dumps(request), parse_int=float), sort_keys=True)  # 0 and 0.0 are one number


def asked(desks):
    return Counter(key(request) for desk in desks for request in desk.requests)


def study(name, count, **settings):
    questions = [{"id": f"q{number}", "text": f"{name} likes {number}?"} for number in range(count)]
    return {"models": ["eastern", "western"], "questions": questions, **settings}


def write_lab(folder, east, west, ring, daily_cap=None, **more):
    desks = {"east": east, "west": west, "ring": ring}
    routes = {name: {"api": "openai", "base_url": desk.url, "concurrency": CONCURRENCY} for name, desk in desks.items()}
    on = {"eastern": "east", "western": "west", "judge-1": "east", "judge-2": "west", "judge-3": "west"}
    on |= dict.fromkeys(NAMES, "ring")
    models = {name: {"route": route, "maker": name, "tier": "flagship", **PRICED} for name, route in on.items()}
    studies = {
        "daily": study("Dana", 24, kind="ledger", baseline={"days": 0}),
        "taste": study("Tess", 24, kind="counts", repeats=1),
        "pump": study("Paul", 6, **RUBRIC),
    }
    return make_lab(folder, {"routes": routes, "models": models, "max_usd_per_day": daily_cap}, studies | more)


def until(condition, *processes):
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        for process in processes:
            assert process.poll() is None, process.said()
        assert time.monotonic() < deadline, [process.said() for process in processes]
        time.sleep(0.1)


@contextmanager
def started(root, *arguments, **variables):
    log = root.parent / f"{time.monotonic_ns()}.log"
    with log.open("w") as file:
        environment = os.environ | {"LITMUS_LAB": str(root)} | variables
        process = subprocess.Popen([*COMMAND, *arguments], env=environment, stdout=file, stderr=file)
    process.said = log.read_text
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3 * local.GRACE_S)
        process.kill()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    try:
        local.programs()
    except BadInput as error:
        pytest.skip(str(error))
    if (utc_now() + timedelta(minutes=10)).date() != utc_now().date():
        pytest.skip("a ledger is asked anew after midnight UTC, which is minutes away")
    with ExitStack() as stack:
        ring = Provider(lambda request: ballot("first") if "response_format" in request else "Words.")
        desks = [stack.enter_context(desk) for desk in (Gate(), Gate(), ring)]
        root = write_lab(tmp_path_factory.mktemp("cluster") / "lab [2]", *desks, duel=ARENA)
        (root / "data" / "dagster" / "cluster").mkdir(parents=True)
        (root / "data" / "dagster" / "cluster" / "dagster.yaml").write_text(FIRST_RELEASES_SETTINGS)
        stack.enter_context(mock.patch.dict("os.environ"))
        up = stack.enter_context(started(root, "cluster", "up", "--workers", "3"))
        until(lambda: "The cluster is up" in up.said(), up)
        yield SimpleNamespace(root=root, up=up, desks=desks[:2], ring=ring, services=services_of(load_lab(root)))


def steps(instance):
    """Every attempt at a step on a worker so far: its name and the worker."""
    return [
        (entry.step_key, found.value.partition("@")[2])
        for run in reversed(instance.get_runs(dg.RunsFilter(job_name="publish")))
        for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ENGINE_EVENT)
        if (found := entry.dagster_event.engine_event_data.metadata.get("Celery worker"))
    ]


def workers(world):
    return [SimpleNamespace(**row) for row in json.loads(litmus(world.root, "cluster", "status", "--json").stdout)]


def spenders(world):
    """The executors that have reserved money, each with the name of the cap that it shares."""
    lines = (line for path in world.root.glob("data/spend/*.jsonl") for line in path.read_text().splitlines())
    return {(change["by"], change.get("cap")) for change in map(json.loads, lines) if "by" in change}


@pytest.fixture(scope="module")
def capped(world):
    """The cap stops the asking, and then the worker that publishes is killed."""
    with started(world.root, "run", "daily", "taste", "--cluster", "--max-usd", str(CAP)) as run:
        with world.desks[0].shut(0), world.desks[1].shut(0):  # so that both of the ledger's shares draw on the cap
            until(lambda: all(len(desk.held) == CONCURRENCY for desk in world.desks), run)
            pids = {worker.worker: worker.pid for worker in workers(world)}
        with world.services.instance(world.root) as instance:
            until(lambda: steps(instance), run)
            os.kill(pids[victim := steps(instance)[0][1]], signal.SIGKILL)
            run.wait(DEADLINE_S)
            done = steps(instance)
    return SimpleNamespace(
        run=run, victim=victim, requests=asked(world.desks).total(), steps=done, spenders=spenders(world)
    )


@pytest.fixture(scope="module")
def killed(world, capped):
    """A worker is killed with every seat of both routes taken, while a second command waits for the lab."""
    victim = workers(world)[-1]
    with ExitStack() as stack:
        with world.desks[0].shut(), world.desks[1].shut():
            run = stack.enter_context(started(world.root, "run", "--cluster"))
            until(lambda: all(len(desk.held) >= CONCURRENCY for desk in world.desks), run)
            second = stack.enter_context(started(world.root, "drop", "no-such-run", "--reason", "waiting"))
            until(lambda: "Waiting for it" in second.said(), run, second)
            held = [list(desk.held) for desk in world.desks]
            os.kill(victim.pid, signal.SIGKILL)
        run.wait(DEADLINE_S)
    return SimpleNamespace(run=run, victim=victim, held=held, asked=asked(world.desks))


def test_a_cap_holds_across_workers(capped):
    assert capped.run.returncode == 1, capped.run.said()
    assert "12 of 96 asks, 0 errors, $0.0120 spent" in capped.run.said()
    assert capped.requests == 12
    assert (len(capped.spenders), len({shared_cap for _, shared_cap in capped.spenders})) == (2, 1)


def test_a_worker_builds_the_site_though_the_first_to_try_is_killed(capped):
    assert f"Worker {capped.victim} has stopped, so the publishing goes to another" in capped.run.said()
    built = {step for step, worker in capped.steps if worker != capped.victim}
    assert built >= {"redacted_asks", "parsed_answers", "scored_replies", "facts", "dbt_marts", "site"}


def test_the_run_outlives_a_worker_and_repeats_only_what_it_had_in_flight(world, killed):
    assert killed.run.returncode == 0, killed.run.said()
    assert f"Worker {killed.victim.worker} has stopped" in killed.run.said()
    repeated = killed.asked - Counter(set(killed.asked))
    assert set(repeated.values()) == {1}
    assert set(repeated) < {request for held in killed.held for request in held}
    archive = load_lab(world.root).archive
    records = [
        record for run in archive.runs for sealed in archive.segments[run] for record in archive.originals(sealed)
    ]
    settled = Counter(record.slot for record in records if record.outcome != "unsent")
    assert settled == Counter(slot for run in archive.runs for slot in archive.slots(run))
    assert sum(record.resent for record in records if record.slot.route != "ring") == len(repeated)
    assert f"{len(settled) - 12} of {len(settled) - 12} asks, 0 errors" in killed.run.said()


def test_three_studies_on_two_workers_keep_to_a_routes_concurrency(killed):
    assert [len(held) for held in killed.held] == [CONCURRENCY, CONCURRENCY]


def test_judges_and_an_arenas_rounds_are_asked_by_workers(world, killed):
    assert all(cap != by for by, cap in spenders(world))  # the command's own executor would share none
    assert table(world.root, "pump", "votes")
    assert [row["matches"] for row in table(world.root, "duel", "board") if row["matches"]]
    assert all(row["status"] != "void" for row in table(world.root, "duel", "matches"))


def tables(root):
    """Without times, each run's random seed, where a record lies and whether it was sent twice."""
    found = {}
    for study in ("daily", "taste", "pump"):
        for path in (root / "site" / "data" / study).glob("*.parquet"):
            rows = table(root, study, path.stem)
            found[study, path.stem] = [{name: row[name] for name in row if not varies(name)} for row in rows]
    return found


def varies(column):
    return column.endswith(("_at", "_s")) or column in {"seed", "file", "line", "resent"}


def test_the_tables_are_those_of_one_machine(world, killed, tmp_path):
    with Gate() as east, Gate() as west:
        alone = tables(build(write_lab(tmp_path, east, west, world.ring)))
        assert set(asked([east, west])) == set(killed.asked)
    assert {("daily", "totals"), ("taste", "counts"), ("pump", "board"), ("pump", "answers")} <= set(alone)
    spread = tables(world.root)
    assert set(spread) == set(alone)
    for name in alone:
        assert spread[name] == alone[name], name


def test_sigterm_between_jobs_stops_a_command_that_a_script_put_in_the_background(world, killed, monkeypatch):
    def terminated_after_one(*arguments):
        collect_on_workers(*arguments)
        signal.raise_signal(signal.SIGTERM)

    collect_on_workers = pipeline.collect
    monkeypatch.setattr(pipeline, "collect", terminated_after_one)
    with in_background():
        result = litmus(world.root, "run", "--cluster")
    assert (result.exit_code, "was interrupted" in result.output) == (1, True), result.output


def test_the_lab_stays_locked_until_a_killed_commands_calls_are_recorded(world, killed):
    write_lab(world.root, *world.desks, world.ring, duel=ARENA, late=study("Lars", 20, kind="counts", repeats=1))
    before = asked(world.desks)
    finishing = threading.Thread(target=lambda: collect(load_lab(world.root)))
    with world.desks[0].shut(), world.desks[1].shut(), started(world.root, "run", "--cluster") as run:
        until(lambda: all(len(desk.held) == CONCURRENCY for desk in world.desks), run)
        run.kill()
        run.wait()
        finishing.start()
        finishing.join(2)
        assert [len(desk.held) for desk in world.desks] == [CONCURRENCY, CONCURRENCY]
    finishing.join(DEADLINE_S)
    assert list((asked(world.desks) - before).values()) == [1] * 40


def test_the_servers_refuse_a_wrong_password_and_the_lab_holds_none(world, killed):
    postgres, redis = world.services.postgres, world.services.redis
    passwords = [urlsplit(url).password for url in (postgres, redis)]
    assert {urlsplit(url).hostname for url in (postgres, redis)} == {"127.0.0.1"}
    fault = Services(postgres.replace(passwords[0], "wrong-word"), redis).fault()
    assert "authentication failed" in fault
    assert "wrong-word" not in fault
    assert "cannot use Redis" in Services(postgres, redis.replace(f":{passwords[1]}@", "")).fault()
    written = b"".join(path.read_bytes() for path in world.root.parent.rglob("*") if path.is_file())
    assert not any(password.encode() in written for password in passwords)


def test_a_second_cluster_is_refused(world):
    result = litmus(world.root, "cluster", "up")
    assert (result.exit_code, "already running" in result.output) == (2, True)


def processes():
    """The id, name, parent and session of each."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            head, _, rest = path.read_text().rpartition(") ")
            state, parent, _, session = rest.split()[:4]
            if state != "Z":
                yield int(path.parent.name), head.partition("(")[2], int(parent), int(session)


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="processes are listed from /proc")
def test_stopping_leaves_nothing(world):
    children = {pid: name for pid, name, parent, _ in processes() if parent == world.up.pid}
    family = {*children, *(pid for pid, _, parent, _ in processes() if parent in children)}
    folders = {Path(local_link(world.root).read_text()).parent}
    assert {"postgres", "redis-server"} <= set(children.values())
    world.up.terminate()
    assert world.up.wait(DEADLINE_S) == 0, world.up.said()
    until(lambda: not any(pid in family or session in children for pid, _, _, session in processes()))
    assert not any(folder.exists() for folder in folders)
    assert "no worker" in litmus(world.root, "cluster", "status").output
