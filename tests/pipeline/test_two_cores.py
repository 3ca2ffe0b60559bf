"""Work that a forked worker shares."""

import multiprocessing
import os
from functools import partial

import pytest

from litmus_pipeline.common.workers import LEAST_CALLS, on_two_cores, shared_with_worker
from tests.executor.world import until

PARENT = os.getpid()


def shared(tmp_path, work):
    """The results of ten jobs, of which the worker has started at least one."""

    def job(number):
        (tmp_path / "started").touch()
        return work(number)

    with shared_with_worker([partial(job, number) for number in range(10)], calls=LEAST_CALLS) as results:
        until((tmp_path / "started").exists)
    return results


def test_the_worker_starts_while_other_work_goes_on_and_results_keep_their_order(tmp_path):
    results = shared(tmp_path, lambda number: (number, os.getpid()))
    assert [number for number, _ in results] == list(range(10))
    assert results[0][1] != PARENT


def test_little_work_gets_no_worker():
    assert on_two_cores([os.getpid] * 100, calls=LEAST_CALLS - 1) == [PARENT] * 100


@pytest.mark.parametrize("fail", [lambda: 1 // 0, lambda: os._exit(9)], ids=["raises", "dies"])
def test_the_jobs_of_a_worker_that_fails_are_done_all_the_same(tmp_path, fail):
    assert shared(tmp_path, lambda number: number if os.getpid() == PARENT else fail()) == list(range(10))


def test_a_job_that_cannot_be_done_raises_its_own_error(tmp_path):
    with pytest.raises(ZeroDivisionError):
        shared(tmp_path, lambda number: 1 // number)


def test_a_worker_of_a_users_own_pool_does_the_jobs_itself():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert len(set(pool.apply(on_two_cores, [[os.getpid] * 50], {"calls": LEAST_CALLS}))) == 1


def test_a_job_starts_no_third_process(tmp_path):
    results = shared(tmp_path, lambda _: {os.getpid(), *on_two_cores([os.getpid] * 50, calls=LEAST_CALLS)})
    assert {len(processes) for processes in results} == {1}
