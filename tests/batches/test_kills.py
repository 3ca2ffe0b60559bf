"""The kill trial: `kill -9` at each step of the life of a batch of answers and of the batch of their votes."""

import multiprocessing
import signal
from itertools import count

import pytest

from tests.batches.dying import run_until
from tests.batches.world import HALF_USD, RUBRIC, answer_or_vote, lab_for, records, run, still_open

pytestmark = pytest.mark.slow


def test_each_ask_is_billed_once_wherever_the_run_is_killed(tmp_path, server):
    context = multiprocessing.get_context("forkserver")
    modules = ("collecting.collector", "routes.http", "kinds.rubric.kind", "lab.history")
    context.set_forkserver_preload(["pytest", *(f"litmus_pipeline.{name}" for name in modules)])
    server.respond, server.prompt, jobs_at_kill = answer_or_vote, True, set()
    for step in count(1):
        server.billed.clear()
        earlier, root = len(server.jobs), lab_for(tmp_path / str(step), server, study=RUBRIC, models=2, questions=2)
        (process := context.Process(target=run_until, args=(step, root, server.clock))).start()
        process.join()
        jobs_at_kill.add(len(server.jobs) - earlier)
        for _ in range(4):  # a batch that never arrived is sent once the provider's list has lacked it for a while
            if not (report := run(root, server)).unsent:
                break
            server.clock.advance(minutes=3)
        server.end()

        assert (report.unsent, report.stops, still_open(root)) == (0, [], []), step
        assert sorted(server.billed.values()) == [1] * 4, step
        replies = [record for record in records(root) if record.outcome == "reply"]
        assert len({record.slot for record in replies}) == len(replies) == 4, step
        assert sum((r.cost_usd or 0) + (r.held_usd or 0) for r in records(root)) == pytest.approx(4 * HALF_USD), step
        if process.exitcode != -signal.SIGKILL:
            break
    assert (process.exitcode, jobs_at_kill) == (0, {0, 1, 2})
    assert step > 40
