import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.collecting.executor import Executor, check_cap
from litmus_pipeline.collecting.executor.budget import Budget, CapReached
from litmus_pipeline.errors import BadInput, CheckFailed
from tests.executor.world import PRICE, Gate, asks, failure, in_turn, lab_at, question, records, run, ticks_pass
from tests.support.provider import Response, completion


def costing(usd, **usage):
    body = completion("YES", cost=usd)
    body["usage"] |= usage
    return Response(200, body)


def on_day(day):
    return lambda: datetime(2030, 1, day, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("price", "max_tokens", "calls"),
    [(PRICE, 100, 99), (PRICE, None, 100), (None, 100, 100), (None, None, 100)],
    ids=["price and limit", "no limit", "no price", "neither"],
)
def test_ten_cents_buy_a_hundred_calls_at_most(tmp_path, provider, price, max_tokens, calls):
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 64}, model={"price": price})
    report = run(lab, asks(150, max_tokens=max_tokens), max_usd=0.10)
    assert (len(provider.requests), report.replies, report.unsent) == (calls, calls, 150 - calls)
    assert (report.spent_usd, report.budget_reached) == (calls / 1000, True)
    assert "The cap of $0.10 has no room" in report.stops[0]


def test_calls_in_flight_count_at_their_input_plus_their_output_limit(tmp_path, provider):
    provider.respond = gate = Gate()
    price = {"input": 2.5, "output": 10}  # at most 290 tokens in, as cache writes, and 100 out: $0.0019
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 64}, model={"price": price})
    shown = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, lab, asks(40, max_tokens=100), max_usd=0.01, watcher=shown.append)
        gate.holding(5)
        ticks_pass(shown)
        gate.open()
    assert (len(gate.held), running.result().replies) == (5, 9)


def test_one_cap_covers_every_route_and_every_round(tmp_path, provider):
    with Executor(lab_at(tmp_path, provider.url), max_usd=0.02) as executor:
        executor.run(asks(6) + asks(6, "gamma"))
        executor.run(asks(20, "beta"))
    assert len(provider.requests) == 20
    assert "The cap of $0.02 has no room" in executor.report.stops[0]


def test_a_cap_of_nothing_sends_nothing(tmp_path, provider):
    report = run(lab_at(tmp_path, provider.url), asks(3), max_usd=0)
    assert (provider.requests, report.unsent, report.budget_reached) == ([], 3, True)


def test_a_cap_that_fits_exactly_is_not_reached(tmp_path, provider):
    report = run(lab_at(tmp_path, provider.url), asks(30), max_usd=0.03)
    assert (report.replies, report.stops, report.budget_reached) == (30, [], False)


def test_the_daily_cap_counts_earlier_commands_and_starts_afresh_the_next_day(tmp_path, provider):
    def replies(day, items):
        return run(lab_at(tmp_path, provider.url, max_usd_per_day=0.01, clock=on_day(day)), asks(items))

    run(lab_at(tmp_path, provider.url, clock=on_day(1)), asks(4))  # before the cap was set
    stopped = replies(1, range(10, 30))
    assert [stopped.replies, replies(1, range(30, 50)).replies, replies(2, range(50, 70)).replies] == [6, 0, 10]
    assert "The daily cap of $0.01" in stopped.stops[0]
    assert "max_usd_per_day" in stopped.stops[0]


@pytest.mark.parametrize(
    ("caps", "options"),
    [({"max_usd_per_day": 0.03}, {}), ({"max_usd_per_month": 0.03}, {}), ({}, {"max_usd": 0.03, "shared_cap": "one"})],
)
def test_executors_at_work_together_share_a_cap(tmp_path, provider, caps, options):
    def work(model):
        lab = lab_at(tmp_path, provider.url, model={"price": PRICE}, **caps)
        return run(lab, asks(40, model, max_tokens=50), **options).replies

    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(work, ["alpha", "beta", "gamma"])) == len(provider.requests) == 30


def test_a_call_whose_cost_never_came_back_keeps_its_reservation(tmp_path, provider):
    provider.respond = in_turn(None)
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 1}, model={"price": PRICE})
    report = run(lab, asks(20, max_tokens=100), max_usd=0.01)
    assert (len(provider.requests), report.unknown_costs, report.spent_usd) == (5, 5, 0)
    assert [(record.outcome, record.cost_usd, record.held_usd) for record in records(lab)] == [
        ("unsent", None, 0.002)
    ] * 5
    assert "$0.01 counts against the cap" in report.notes[0]


@pytest.mark.parametrize("refusal", [failure(503), failure(429, retry_after=0)])
def test_a_call_that_was_turned_away_gives_its_reservation_back(tmp_path, provider, refusal):
    provider.respond = in_turn(refusal, "YES")
    lab = lab_at(tmp_path, provider.url, model={"price": PRICE})
    report = run(lab, asks(5, max_tokens=50), max_usd=0.005)
    assert (report.replies, report.spent_usd, report.notes) == (5, 0.005, [])


def test_an_output_limit_that_is_reported_as_an_error_keeps_its_reservation(tmp_path, provider):
    words = "Could not finish the message because max_tokens or model output limit was reached."
    provider.respond = in_turn(failure(400, words))
    lab = lab_at(tmp_path, provider.url, model={"price": PRICE})
    run(lab, asks(1, max_tokens=100))
    assert [(record.outcome, record.held_usd) for record in records(lab)] == [("reply", 0.002)]


def test_a_failed_attempt_that_was_billed_is_paid_for(tmp_path, provider):
    provider.respond = in_turn(Response(200, completion(None, cost=0.004, finish_reason="error")), "YES")
    lab = lab_at(tmp_path, provider.url)
    assert run(lab, asks(1)).spent_usd == records(lab)[0].cost_usd == 0.005


def test_without_a_price_one_call_goes_first_and_the_dearest_is_reserved(tmp_path, provider):
    gate = Gate()
    provider.respond = lambda request: gate(request) and costing(0.004 if question(request) == "q0" else 0.001)
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 16})
    shown = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, lab, asks(40), max_usd=0.02, watcher=shown.append)
        gate.holding(1)
        ticks_pass(shown)
        gate.open()
    report = running.result()
    assert (len(gate.held), report.spent_usd) == (1, 0.017)
    assert "reserves the dearest seen, $0.004" in report.notes[0]
    assert "overshot by its first call, or by what up to 16 calls in flight" in report.notes[0]


@pytest.mark.parametrize("at_once", [1, 4])
def test_a_price_that_proves_too_low_is_replaced_by_the_dearest_call(tmp_path, provider, at_once):
    lab = lab_at(tmp_path, provider.url, route={"concurrency": at_once}, model={"price": {"input": 0, "output": 0.01}})
    report = run(lab, asks(40, max_tokens=100), max_usd=0.0205)
    assert 20 <= report.replies < 20 + at_once  # the calls that went out beside the first keep their low reservations
    assert "cost more than its price allows" in report.notes[0]


def test_a_route_that_states_no_cost_refuses_a_cap_after_one_call(tmp_path, provider):
    provider.respond = in_turn(costing(None))
    report = run(lab_at(tmp_path, provider.url), asks(20), max_usd=1)
    assert (len(provider.requests), report.replies, report.unsent) == (1, 1, 19)
    assert "price: {input: X, output: Y}" in report.stops[0]


@pytest.mark.parametrize("api", ["anthropic", "gemini"])
@pytest.mark.parametrize(
    ("max_usd", "caps"), [(1, {}), (None, {"max_usd_per_day": 1}), (None, {"max_usd_per_month": 1})]
)
def test_an_api_that_never_states_a_cost_refuses_a_cap_before_any_call(tmp_path, provider, api, max_usd, caps):
    settings = {"route": {"api": api}, **caps}
    with pytest.raises(BadInput, match=r"litmus\.yaml.*model 'alpha'.*price: \{input: X, output: Y\}"):
        run(lab_at(tmp_path, provider.url, **settings), asks(1), max_usd=max_usd)
    assert provider.requests == []
    check_cap(lab_at(tmp_path, provider.url, model={"price": PRICE}, **settings), asks(1), max_usd)


def test_with_no_cap_an_unknown_cost_is_asked_for_and_is_not_free(tmp_path, provider):
    provider.respond = in_turn(costing(None))
    lab = lab_at(tmp_path, provider.url)
    assert run(lab, asks(5)).unknown_costs == 5
    assert [(record.cost_usd, record.cost_basis) for record in records(lab)] == [(None, "unknown")] * 5


def test_a_free_route_ignores_caps(tmp_path):
    lab = lab_at(tmp_path, None, route={"api": "simulated"}, model={"price": PRICE}, max_usd_per_day=0)
    assert run(lab, asks(5, rehearsal=["YES"]), max_usd=0).replies == 5


def test_cached_tokens_are_charged_once(tmp_path, provider):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 800}}
    provider.respond = in_turn(costing(None, **usage))
    lab = lab_at(tmp_path, provider.url, model={"price": {"input": 2, "cached_input": 0.5, "output": 8}})
    run(lab, asks(1))
    assert (records(lab)[0].cost_usd, records(lab)[0].cost_basis) == (0.0008, "priced")


def test_thought_tokens_are_charged(tmp_path, provider):
    body = {
        "candidates": [{"content": {"parts": [{"text": "YES"}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 10, "thoughtsTokenCount": 490},
    }
    provider.respond = lambda request: Response(200, body)
    lab = lab_at(tmp_path, provider.url, route={"api": "gemini"}, model={"price": {"input": 0, "output": 4}})
    assert run(lab, asks(1)).spent_usd == 0.002


def test_the_monthly_cap_counts_every_day_of_the_month_and_starts_afresh_in_the_next(tmp_path, provider):
    def ask_on(day, first):
        return run(lab_at(tmp_path, provider.url, max_usd_per_month=0.01, clock=day), asks(range(first, first + 20)))

    run(lab_at(tmp_path, provider.url, clock=lambda: datetime(2029, 12, 31, 23, 59, tzinfo=UTC)), asks(range(90, 99)))
    run(lab_at(tmp_path, provider.url, clock=on_day(1)), asks(4))  # before the cap was set
    stopped = ask_on(on_day(20), 10)
    assert [stopped.replies, ask_on(on_day(31), 30).replies] == [6, 0]
    assert ask_on(lambda: datetime(2030, 2, 1, tzinfo=UTC), 50).replies == 10
    assert "The monthly cap of $0.01" in stopped.stops[0]
    assert "max_usd_per_month" in stopped.stops[0]


@pytest.mark.parametrize("cap", ["max_usd_per_day", "max_usd_per_month"])
@pytest.mark.parametrize(
    "harm", [shutil.rmtree, lambda folder: [f.write_text('{"da') for f in folder.rglob("*") if f.is_file()]]
)
def test_nothing_outside_the_record_resets_a_cap(tmp_path, provider, cap, harm):
    def replies(items):
        return run(lab_at(tmp_path, provider.url, clock=on_day(20), **{cap: 0.01}), asks(items)).replies

    assert [replies(3), replies(range(3, 6))] == [3, 3]
    for folder in ("spend", "cache"):
        harm(tmp_path / "data" / folder)
    assert replies(range(10, 30)) == 4


def test_a_sealed_file_is_read_once_and_a_damaged_one_stops_only_a_lab_with_a_cap(tmp_path, provider):
    def replies(items, **cap):
        return run(lab_at(tmp_path, provider.url, clock=on_day(20), **cap), asks(items, run=f"r{items[0]}")).replies

    assert [replies([0, 1]), replies([2])] == [2, 1]
    (segment,) = tmp_path.glob("data/raw/runs/r0/*")
    segment.write_bytes(b"")
    assert replies(range(3, 20), max_usd_per_month=0.01) == 7
    shutil.rmtree(tmp_path / "data" / "cache")
    with pytest.raises(CheckFailed, match=segment.name):
        replies([20], max_usd_per_month=1)
    assert replies([21]) == 1


def test_a_shared_cap_holds_for_workers_that_come_one_after_another(tmp_path, provider):
    lab = lab_at(tmp_path, provider.url, max_usd_per_day=0.012)
    rounds = [asks(range(start, start + 4)) for start in (0, 10, 20)]
    assert [run(lab, each, max_usd=0.01, shared_cap="one").replies for each in rounds] == [4, 4, 2]
    assert run(lab, asks(range(30, 40)), max_usd=0.01, shared_cap="two").replies == 2


def test_a_parked_reservation_counts_and_nothing_waits_for_it(tmp_path):
    lab = lab_at(tmp_path, None, model={"price": PRICE})
    first, second, third, earlier = asks(4, max_tokens=100)
    with closing(Budget(lab, 0.0025, "")) as budget:
        budget.park(hold := budget.reserve(first, share=0.5))
        budget.release(budget.resume(earlier, lab.today(), hold.amount))  # another command's, so it frees nothing here
        with pytest.raises(CapReached):
            budget.reserve(second)
        budget.settle(budget.resume(first, hold.day, hold.amount), 0.0005)
        assert budget.reserve(third)


STEPS = st.tuples(
    st.integers(0, 1), st.sampled_from(["send", "send", "settle", "lose", "release"]), st.integers(1, 100)
)


@given(st.integers(0, 400), st.lists(STEPS, max_size=40))
def test_no_order_of_events_passes_a_cap_or_refuses_a_call_that_fits(cap, steps):
    """Two processes share a daily cap. Amounts are in tokens at a dollar each."""
    with tempfile.TemporaryDirectory() as folder:
        lab = lab_at(Path(folder), None, model={"price": {"input": 0, "output": 1e6}}, max_usd_per_day=cap)
        budgets, flying, committed = [Budget(lab, None, "") for _ in range(2)], ([], []), 0
        for who, step, tokens in steps:
            budget, holds = budgets[who], flying[who]
            if step == "send":
                try:
                    hold = budget.reserve(asks(1, max_tokens=tokens)[0])
                    assert hold or any(flying), "told to wait with nothing to wait for"
                except CapReached:
                    hold = None
                    assert not any(flying), "refused while money could still come back"
                assert bool(hold) == (committed + tokens <= cap)
                if hold:
                    holds.append(hold)
                    committed += tokens
            elif holds:
                hold = holds.pop(tokens % len(holds))
                reserved = hold.ask.max_tokens
                if step == "settle":
                    budget.settle(hold, min(tokens, reserved))
                    committed -= reserved - min(tokens, reserved)
                elif step == "release":
                    budget.release(hold)
                    committed -= reserved
                else:
                    budget.keep(hold, answered=False)
        for budget in budgets:
            budget.close()
