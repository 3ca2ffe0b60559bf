"""The rules for outages, on a made-up clock: whole minutes of asking cost no time."""

import heapq
import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.collecting.executor.backlog import STREAK, Backlog, Job
from litmus_pipeline.routes.base import Reading
from tests.executor.world import asks

WAIT_S = 60
KINDS = st.sampled_from(["provider", "connection", "unreachable", "timeout"])
CONCURRENCY = st.sampled_from([1, 2, 8, 64])


@dataclass
class Played:
    replies: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    calls: Counter = field(default_factory=Counter)  # by item; canaries are "probe"
    seconds: float = 0.0
    given_up: bool = False


def play(items, concurrency, fate, failed_before=False):
    """`fate(item, now)` gives how long a call takes, and its failure or None."""
    backlog, played, flying, now, numbers = Backlog("alpha", lambda: WAIT_S), Played(), [], 0.0, count()
    for order, ask in enumerate(asks(items)):
        backlog.add(Job(ask, order, failed_before))
    while not backlog.finished and not backlog.given_up:
        assert now < 100_000, "it never ends"
        while len(flying) < concurrency and (job := backlog.next(now)):
            backlog.sent(job, now)
            played.calls[job.ask.slot.item] += 1
            seconds, failure = fate(job.ask.slot.item, now)
            heapq.heappush(flying, (now + seconds, next(numbers), job, failure))
        if not flying or flying[0][0] > now + 0.25:
            now += 0.25
            continue
        now, _, job, failure = heapq.heappop(flying)
        if failure:
            backlog.failed(job, Reading(verdict="retry", failure=failure), now)
        else:
            played.replies += [] if job.canary else [job.ask.slot.item]
            backlog.replied(job, now)
    played.errors = [job.ask.slot.item for job in backlog.own_failures]
    played.seconds, played.given_up = now, backlog.given_up is not None
    return played


def outage(kind, start, length, seed=0, poison=()):
    dice = random.Random(seed)

    def fate(item, now):
        if start <= now < start + length:
            return (5 if kind == "timeout" else 0.02), kind
        return (0.02, "provider") if item in poison else (dice.uniform(0.1, 3), None)

    return fate


@given(st.integers(1, 100), CONCURRENCY, KINDS, st.floats(0, 20), st.floats(0.01, WAIT_S - 1), st.integers())
def test_an_outage_within_the_wait_costs_no_reply(items, concurrency, kind, start, length, seed):
    played = play(items, concurrency, outage(kind, start, length, seed))
    assert (len(played.replies), len(set(played.replies)), played.errors) == (items, items, [])


@given(st.integers(1, 100), CONCURRENCY, KINDS, st.floats(0, 20), st.integers())
def test_an_outage_that_lasts_makes_no_error_and_few_calls(items, concurrency, kind, start, seed):
    played = play(items, concurrency, outage(kind, start, 1e9, seed))
    assert played.errors == []
    assert played.given_up or len(played.replies) == items
    assert played.seconds < start + WAIT_S + 30
    assert played.calls.total() - len(played.replies) <= concurrency + 16


@given(st.integers(1, 60), CONCURRENCY, st.sets(st.integers(0, 59), max_size=8), st.floats(0, 30), st.integers())
def test_prompts_that_always_fail_are_the_only_errors_outage_or_not(items, concurrency, numbers, length, seed):
    poison = {f"q{number % items}" for number in numbers}
    played = play(items, concurrency, outage("provider", 1, length, seed, poison))
    assert (sorted(played.errors), len(played.replies)) == (sorted(poison), items - len(poison))


@pytest.mark.parametrize("concurrency", [1, 64])
@pytest.mark.parametrize(("items", "failed_before"), [(1, False), (3, False), (40, True)])
def test_such_prompts_are_not_waited_for_when_nothing_else_is_due(items, failed_before, concurrency):
    played = play(items, concurrency, lambda item, now: (0.01, None if item == "probe" else "provider"), failed_before)
    assert len(played.errors) == items
    assert played.seconds < WAIT_S / 4


@pytest.mark.parametrize("concurrency", [1, 8, 64])
def test_a_fifth_of_calls_failing_at_random_gives_ordinary_errors_and_no_long_pause(concurrency):
    dice = random.Random(1)
    played = play(2000, concurrency, lambda item, now: (0.05, "provider") if dice.random() < 0.2 else (1, None))
    assert 50 < len(played.errors) < 110  # 4% fail twice
    assert len(played.replies) + len(played.errors) == 2000
    assert played.seconds < 1.05 * 2000 / concurrency + 10
    assert played.calls["probe"] <= 3


def test_a_lone_prompt_that_always_fails_takes_three_attempts_and_two_canaries():
    played = play(1, 8, lambda item, now: (0.01, None if item == "probe" else "provider"))
    assert played.calls == {"q0": 3, "probe": 2}


def test_a_failing_prompt_as_the_last_probe_does_not_hide_that_the_server_is_back():
    assert play(1, 8, outage("unreachable", 0, 50, poison={"q0"})).errors == ["q0"]


def test_a_minute_of_waiting_takes_nine_probes():
    assert play(100, 1, outage("provider", 0, 1e9)).calls.total() == STREAK + 9


def test_a_server_that_comes_and_goes_cannot_keep_a_failing_ask_going():
    canaries = count()
    played = play(1, 1, lambda item, now: (0.01, None if item == "probe" and next(canaries) % 2 else "provider"))
    assert played.errors == ["q0"]
