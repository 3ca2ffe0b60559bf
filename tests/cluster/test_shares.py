"""Dividing a round, and a worker's asking of one share. None of this needs a server."""

import threading
from collections import Counter
from contextlib import contextmanager
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.collecting.executor import Report
from litmus_pipeline.collecting.executor.budget import Budget, BudgetReserve
from litmus_pipeline.config.models import Route
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.orchestration.cluster.asking import LEAVING, AskingTask, ask_share, hand_out
from litmus_pipeline.orchestration.cluster.lease import lend
from litmus_pipeline.orchestration.cluster.shares import divide
from litmus_pipeline.record.types import Ask, Slot
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import make_lab


def asks_of(sizes):
    return [
        Ask(slot=Slot(study, study, "answer", str(number), "m", route), day=date(2026, 1, 1), messages=[])
        for (study, route), size in sizes.items()
        for number in range(size)
    ]


@given(
    st.dictionaries(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xy")), st.integers(1, 40), min_size=1),
    st.integers(1, 70),
    st.none() | st.floats(0.1, 1e4),
    st.integers(1, 8),
)
def test_the_shares_of_a_route_add_up_to_its_asks_and_its_limits(sizes, concurrency, rate, most):
    route = Route(api="simulated", concurrency=concurrency, requests_per_minute=rate)
    asks = asks_of(sizes)
    shares = divide(asks, {"x": route, "y": route}, most)
    assert Counter(ask.slot for share in shares for ask in share.asks) == Counter(ask.slot for ask in asks)
    for name in {name for _, name in sizes}:
        own = [share for share in shares if share.route == name]
        assert {ask.slot.route for share in own for ask in share.asks} == {name}
        assert len(own) == min(most, concurrency, sum(route == name for _, route in sizes))
        assert min(share.concurrency for share in own) >= 1
        assert sum(share.concurrency for share in own) == concurrency
        assert sum(share.requests_per_minute or 0 for share in own) == pytest.approx(rate or 0)


def test_a_larger_study_gets_more_of_the_route():
    route = Route(api="simulated", concurrency=8, requests_per_minute=100)
    shares = divide(asks_of({("a", "x"): 10, ("b", "x"): 30}), {"x": route}, 4)
    assert [(s.studies, s.concurrency, s.requests_per_minute) for s in shares] == [(["b"], 6, 75), (["a"], 2, 25)]


def test_a_local_route_is_not_divided():
    assert len(divide(asks_of({("a", "x"): 5, ("b", "x"): 5}), {"x": Route(api="local")}, 4)) == 1


class Planned:
    """Takes the place of the executor, and keeps the asks."""

    report = Report()

    def __init__(self, lab):
        self.budget = Budget(lab, None, "")

    def run(self, asks, aside=None):
        self.asks = asks


@contextmanager
def handed_out(folder, provider, route=None, **settings):
    """Two studies of ten asks, at $0.001 each, as two shares."""
    model = {"route": "desk", "max_tokens": 10, "price": {"input": 0, "output": 100}}
    routes = {"desk": {"api": "openai", "base_url": provider.url, "concurrency": 2, **(route or {})}}
    questions = {name: [{"id": f"q{number}", "text": f"{name} {number}?"} for number in range(10)] for name in "ab"}
    studies = {name: {"kind": "counts", "models": ["m"], "repeats": 1, "questions": questions[name]} for name in "ab"}
    lab = load_lab(make_lab(folder, {"routes": routes, "models": {"m": model}, **settings}, studies))
    with collecting(lab, RunOptions()) as collector, lend(lab) as lease:
        planned = Planned(lab)
        collector.open_executor = contextmanager(lambda *arguments, **named: (yield planned))
        collector.ask("daily")
        planned.budget.close()
        shares = divide(planned.asks, lab.settings.routes, 4)
        yield (
            lease,
            [
                hand_out(lease, AskingTask(share, None, BudgetReserve(), len(lab.archive.log.entries)))
                for share in shares
            ],
        )


def at_once(lease, *names):
    reports = []
    threads = [threading.Thread(target=lambda name=name: reports.append(ask_share(lease, name))) for name in names]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return reports


def test_a_share_that_is_delivered_three_times_at_once_is_asked_once(tmp_path, provider):
    with handed_out(tmp_path, provider) as (lease, shares):
        reports = at_once(lease, shares[0], shares[0], shares[0])
    assert len(provider.requests) == 10
    assert [(report.replies, report.unsent, report.spent_usd) for report in reports] == [(10, 0, 0.01)] * 3


def test_the_daily_cap_holds_across_shares(tmp_path, provider):
    with handed_out(tmp_path, provider, max_usd_per_day=0.0125) as (lease, shares):
        total = sum(at_once(lease, shares[0], shares[1]), Report())
    assert (len(provider.requests), total.unsent, total.budget_reached) == (12, 8, True)


def test_a_share_whose_leader_has_died_is_not_asked(tmp_path, provider):
    with handed_out(tmp_path, provider) as (lease, shares):
        (lease.folder / "command.alive").unlink()
        (lease.folder / "command.alive").touch()  # as a kill leaves it
        with pytest.raises(CheckFailed, match="has ended"):
            ask_share(lease, shares[0])
    assert not provider.requests


def test_an_edit_during_the_run_does_not_reach_the_workers(tmp_path, provider):
    with handed_out(tmp_path, provider) as (lease, shares):
        (tmp_path / "litmus.yaml").write_text("half: [an edit")
        assert ask_share(lease, shares[0]).replies == 10


def test_a_worker_without_the_key_sends_nothing(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "a-key-for-this-test")
    with handed_out(tmp_path, provider, {"key_env": "DESK_KEY"}) as (lease, shares):
        monkeypatch.delenv("DESK_KEY")
        with pytest.raises(BadInput, match="DESK_KEY is not set"):
            ask_share(lease, shares[0])
    assert not provider.requests


def test_a_worker_that_is_leaving_starts_no_call(tmp_path, provider):
    with handed_out(tmp_path, provider) as (lease, shares):
        LEAVING.set()
        try:
            assert ask_share(lease, shares[0]).unsent == 10
        finally:
            LEAVING.clear()
        assert not provider.requests
        assert ask_share(lease, shares[0]).replies == 10
