import math
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.collecting.executor.pacing import LONGEST_BACKOFF_S, Pacer, backoff_s
from litmus_pipeline.config.models import Route
from tests.executor.world import Gate, asks, failure, in_turn, lab_at, question, records, run, ticks_pass

LIMITED = failure(429, retry_after=0)


def starts(lab):
    return sorted(attempt.at.timestamp() for record in records(lab) for attempt in record.attempts)


def test_each_route_has_its_own_calls_in_flight(tmp_path, provider):
    provider.respond = gate = Gate()
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 3})
    shown = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, lab, asks(5) + asks(5, "beta") + asks(5, "gamma"), watcher=shown.append)
        gate.holding(6)
        ticks_pass(shown)
        gate.open()
    assert sorted(request["model"] for request in gate.held) == ["alpha"] * 3 + ["gamma"] * 3
    assert running.result().replies == 15


def test_requests_a_minute_space_every_attempt_retries_included(tmp_path, provider):
    provider.respond = in_turn(failure(500), "YES")
    lab = lab_at(tmp_path, provider.url, route={"requests_per_minute": 1200})
    run(lab, asks(5))
    times = starts(lab)
    assert len(times) == 10
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.049


def test_rate_limits_are_waited_out_without_using_the_retry(tmp_path, provider):
    provider.respond = in_turn(LIMITED, LIMITED, failure(500), LIMITED, "YES")
    lab = lab_at(tmp_path, provider.url)
    report = run(lab, asks(1))
    (record,) = records(lab)
    assert [attempt.status for attempt in record.attempts] == [429, 429, 500, 429, 200]
    assert (record.outcome, report.rate_limits, report.requests) == ("reply", 3, 5)


def test_retry_after_pauses_the_whole_route(tmp_path, provider):
    """The second ask's retry would be due after a quarter of a second, but must wait for the first ask's limit."""
    both, limited = threading.Barrier(2), threading.Event()
    first = {"q0": failure(429, retry_after=1), "q1": failure(500)}

    def respond(request):
        if response := first.pop(question(request), None):
            both.wait(60)
            if response.status == 500:
                limited.wait(60)
        return response or "YES"

    provider.respond = respond
    lab = lab_at(tmp_path, provider.url)
    run(lab, asks(2), watcher=lambda report: report.rate_limits and limited.set())
    waited, bystander = sorted(records(lab), key=lambda record: record.slot)
    for record in (waited, bystander):
        assert (record.attempts[1].at - waited.attempts[0].at).total_seconds() >= 1


def test_past_its_bound_one_asks_rate_limit_is_an_error_and_holds_up_no_other(tmp_path, provider):
    provider.respond = lambda request: LIMITED if question(request) == "q0" else "YES"
    lab = lab_at(tmp_path, provider.url, route={"max_wait_s": 0.3, "concurrency": 1})
    run(lab, asks(4))
    assert [record.outcome for record in records(lab)] == ["reply"] * 3 + ["error"]
    assert records(lab)[-1].cause.startswith("the rate limit was reached (HTTP 429)")


def test_a_limit_that_never_lifts_stops_the_model_with_no_error(tmp_path, provider):
    provider.respond = lambda request: failure(429) if request["model"] == "alpha" else "YES"
    lab = lab_at(tmp_path, provider.url, route={"max_wait_s": 0.01, "outage_wait_s": 0, "concurrency": 5})
    report = run(lab, asks(100) + asks(3, "beta"))
    assert (report.replies, report.errors, report.unsent, report.outage) == (3, 0, 100, True)
    assert len(provider.requests) < 30
    assert "still rate-limited after max_wait_s" in report.stops[0]


def test_a_wait_longer_than_the_bound_stops_the_model_at_once(tmp_path, provider):
    provider.respond = in_turn(failure(429, retry_after=3600))
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(5))
    assert (report.errors, report.unsent, len(provider.requests), report.outage) == (0, 5, 1, True)
    assert "a wait of 3,600 s" in report.stops[0]


def room(pacer):
    """How many calls the pacer lets start, long after any pause."""
    calls = 0
    while pacer.wait_s(1e9) != math.inf:
        pacer.start(0)
        calls += 1
    for _ in range(calls):
        pacer.end()
    return calls


def test_a_rate_limit_halves_the_calls_in_flight_and_answers_give_them_back():
    pacer = Pacer(Route(api="simulated", concurrency=8))
    seen = []
    for step in [lambda: pacer.limited(0, 1)] * 4 + [pacer.answered] * 9:
        step()
        seen.append(room(pacer))
    assert seen == [4, 2, 1, 1, 2, 3, 4, 5, 6, 7, 8, 8, 8]


@given(st.integers(0, 10_000), st.none() | st.floats(0, 86_400))
def test_a_wait_is_never_nothing_nor_less_than_was_asked_and_never_shrinks(limited, retry_after_s):
    wait_s = backoff_s(limited, retry_after_s)
    assert 0 < wait_s <= backoff_s(limited + 1, retry_after_s)
    assert (retry_after_s or 0) <= wait_s <= max(LONGEST_BACKOFF_S, retry_after_s or 0)
