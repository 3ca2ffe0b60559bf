"""A batch from sending to its records."""

import json
from collections import Counter
from datetime import date

import pytest

from litmus_pipeline.collecting.executor.spent import PICO, recorded_spending
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.errors import BadInput
from litmus_pipeline.operations.bill import bill_of
from litmus_pipeline.routes import api_named
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.batches.stand_in import FULL_USD, KEY, Refusal
from tests.batches.world import HALF_USD, echo, has_work, is_create, lab_for, records, replies, run, still_open
from tests.support.labs import litmus

one_protocol = pytest.mark.parametrize("server", ["openai"], indirect=True)
COUNTS = {"kind": "counts", "repeats": 1}


def texts(root):
    return {r.slot.item: api_named(r.api).read(r.attempts[-1]).text for r in replies(root)}


def spent(root):
    return {day: tally.amount / PICO for day, tally in recorded_spending(open_settings(root), date.min).items()}


def test_a_batch_stays_open_and_a_later_day_collects_it_at_half_price(tmp_path, server):
    root, sent_at = lab_for(tmp_path, server), server.clock()
    report = run(root, server)
    assert (report.unsent, report.batched, report.stops) == (3, 3, [])
    assert run(root, server).batched == 3
    assert len(server.jobs) == 1
    assert has_work(root, server)
    [row] = bill_of(open_settings(root)).rows
    assert (row.role, row.calls, row.cost_usd, row.held_usd) == ("batch", 3, 0, spent(root)[sent_at.date()])

    server.clock.advance(days=2)
    server.end()
    report = run(root, server)
    assert (report.replies, report.batched, report.spent_usd) == (3, 3, pytest.approx(3 * HALF_USD))
    assert texts(root) == {f"q{number}": echo(f"Is {number} lucky") for number in range(3)}
    for record in replies(root):
        assert (record.slot.run, record.service) == ("daily-2026-03-02-1", "batch")
        assert (record.attempts[0].at, record.attempts[0].seconds) == (sent_at, None)
        assert record.cost_usd == pytest.approx(HALF_USD)
        assert record.cost_basis == ("billed" if record.api == "openrouter" else "priced")
    assert spent(root)[sent_at.date()] == pytest.approx(3 * HALF_USD)
    assert [batch.run for batch in still_open(root)] == ["daily-2026-03-04-1"]


def test_a_run_waits_for_a_batch_that_ends_in_time(tmp_path, server):
    root, looks = lab_for(tmp_path, server, route={"batch_wait_s": 60}), Counter()

    def end_at_the_third_look(method, path):
        looks[path] += bool(server.jobs)
        if looks[path] == 3:
            server.end()

    server.before = end_at_the_third_look
    report = run(root, server)
    assert (report.replies, report.unsent, report.batched) == (3, 0, 0)
    assert not has_work(root, server)


@one_protocol
def test_the_wait_is_bounded(tmp_path, server):
    assert run(lab_for(tmp_path, server, route={"batch_wait_s": 0.3}), server).batched == 3


def test_batches_are_split_by_model_number_and_size(tmp_path, server, monkeypatch):
    server.prompt = True
    run(lab_for(tmp_path / "a", server, questions=5, models=2, route={"batch_size": 2}), server)
    assert [len(job.requests) for job in server.jobs] == [2, 2, 1] * 2

    route = open_settings(tmp_path / "a").settings.routes["desk"]
    monkeypatch.setattr(type(api_named(route.api).batches(route, KEY)), "most_bytes", 2500)
    server.jobs.clear()
    assert run(lab_for(tmp_path / "b", server, questions=9), server).replies == 9
    assert len(server.jobs) > 1
    assert max(len(json.dumps(job.sent)) for job in server.jobs) <= 2500


@one_protocol
@pytest.mark.parametrize("change", [{"route": {"batch": False}}, {"name": "renamed", "route": {"batch": False}}])
@pytest.mark.parametrize("study", [None, COUNTS])
def test_a_slot_in_an_open_batch_is_asked_by_nothing_else(tmp_path, server, change, study):
    run(root := lab_for(tmp_path, server, study=study), server)
    assert run(lab_for(root, server, study=study, **change), server).batched == 3
    server.end()
    assert run(root, server).replies == 3
    assert not has_work(root, server)
    assert (server.singles, set(server.billed.values())) == ([], {1})


@one_protocol
def test_dropping_its_run_or_removing_its_study_loses_no_batch(tmp_path, server):
    run(root := lab_for(tmp_path, server, study=COUNTS), server)
    assert litmus(root, "drop", "daily-2026-03-02-1", "--reason", "A slip.").exit_code == 0
    run(root, server)
    assert len(server.jobs) == 1
    (root / "studies/daily/study.yaml").unlink()
    server.end()
    assert run(root, server, max_usd=1).replies == 3


@one_protocol
def test_a_question_in_an_open_batch_cannot_be_reworded(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    questions = root / "studies/daily/q.csv"
    questions.write_text(questions.read_text().replace("Is 1 lucky", "Is 1 odd"))
    with pytest.raises(BadInput, match="'q1' has been edited"):
        run(root, server)


def test_expired_asks_are_unsent_and_the_next_run_asks_only_them(tmp_path, server):
    run(root := lab_for(tmp_path, server, study=COUNTS), server)
    server.end(state="expired", run=0 if server.dialect.api in ("gemini", "openrouter") else 1)
    report = run(root, server)
    assert (report.errors, report.unsent, len(server.jobs)) == (0, 3 - report.replies, 1)
    assert "expired" in report.stops[0]
    assert sum(spent(root).values()) == pytest.approx(report.replies * HALF_USD)
    server.prompt = True
    assert run(root, server).unsent == 0
    assert sorted(server.billed.values()) == [1, 1, 1]
    assert not any(record.resent for record in records(root))


@one_protocol
def test_a_ledgers_expired_day_is_not_asked_later(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    server.clock.advance()
    server.end(state="expired", run=1)
    server.prompt = True
    run(root, server)
    assert run(root, server).requests == 0
    assert Counter(record.slot.run for record in replies(root)) == {"daily-2026-03-02-1": 1, "daily-2026-03-03-1": 3}


def test_a_cancelled_batch_keeps_what_was_answered_or_else_what_it_cost(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    result = litmus(root, "batches", "cancel", still_open(root)[0].name)
    assert (result.exit_code, server.jobs[0].state) == (0, "cancelled")
    if server.dialect.api in ("gemini", "openrouter"):  # one was answered, and its result may yet show
        assert "The next run collects" in result.output
        server.clock.now = utc_now()  # by which the command went
        server.clock.advance(minutes=3)
        run(root, server)
    first = [record for record in records(root) if record.slot.run == "daily-2026-03-02-1"]
    kept = server.dialect.api in ("openai", "anthropic")
    assert Counter(record.outcome for record in first) == Counter(reply=int(kept), unsent=3 - kept)
    assert sum((record.cost_usd or 0) + (record.held_usd or 0) for record in first) >= HALF_USD * 0.999


@pytest.mark.parametrize("server", ["openai", "gemini", "openrouter"], indirect=True)
def test_a_batch_that_fails_whole_leaves_its_asks_unsent_and_says_why(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    server.end(state="failed", run=0)
    report = run(root, server)
    assert (report.unsent, report.errors, report.batched) == (3, 0, 0)
    assert server.jobs[0].id in report.stops[0]
    assert sum(spent(root).values()) == 0


def test_an_ask_that_fails_alone_gets_one_more_try(tmp_path, server):
    failures = {"Is 0": [Refusal(500)], "Is 1": [Refusal(500)] * 9, "Is 2": [Refusal(400, "prompt is too long")]}

    def respond(prompt):
        left = next((left for words, left in failures.items() if words in prompt), [])
        return left.pop() if left else "YES"

    server.prompt, server.respond = True, respond
    report = run(root := lab_for(tmp_path, server, questions=4), server)
    assert (report.replies, report.errors, report.unsent, report.stops) == (2, 2, 0, [])
    assert [len(job.requests) for job in server.jobs] == [4, 2]
    assert {record.slot.item for record in replies(root)} == {"q0", "q3"}


def test_an_outage_makes_no_errors(tmp_path, server):
    server.prompt, server.respond = True, lambda prompt: Refusal(500)
    report = run(lab_for(tmp_path, server), server)
    assert (report.errors, report.unsent, report.outage, len(server.jobs)) == (0, 3, True, 1)


def test_results_with_unknown_repeated_or_missing_ids_go_to_no_ask(tmp_path, server):
    def tamper(rows):
        fifth, fourth, third, second, first = rows
        return [first, first, second, (second[0], "NO"), (third[0] + "0", third[1]), (None, fourth[1]), fifth]

    server.prompt, server.tamper = True, tamper
    report = run(root := lab_for(tmp_path, server, questions=5), server)
    assert texts(root) == {"q0": echo("Is 0 lucky"), "q4": echo("Is 4 lucky")}
    assert (report.replies, report.errors, report.unsent) == (2, 0, 3)
    (strays,) = root.glob("data/raw/batches/closed/*strays*")
    assert len(strays.read_text().splitlines()) == 4
    assert sum(spent(root).values()) >= 5 * HALF_USD * 0.999

    server.tamper = lambda rows: rows
    run(root, server)
    assert {record.slot.item for record in replies(root) if record.resent} == {"q1", "q2", "q3"}


def test_results_that_are_late_are_waited_for(tmp_path, server):
    server.prompt, server.tamper = True, lambda rows: rows[:1]
    assert run(root := lab_for(tmp_path, server), server).batched == 3
    server.tamper = lambda rows: rows
    assert run(root, server).replies == 3


def test_a_batch_that_is_turned_away_costs_and_holds_nothing(tmp_path, server):
    def refuse(method, path):
        if is_create(method, path):
            raise Refusal(429, f"slow down, {KEY}")

    server.before = refuse
    report = run(root := lab_for(tmp_path, server), server)
    assert (report.unsent, report.batched, report.outage) == (3, 0, True)
    assert "slow down" in report.stops[0]
    assert KEY not in report.stops[0]
    assert not spent(root)


@one_protocol
@pytest.mark.parametrize("cap", ["max_usd_per_day", "max_usd_per_month"])
def test_a_reservation_holds_across_commands_until_its_batch_is_collected(tmp_path, server, cap):
    # An ask reserves about $0.0007, and costs $0.0001.
    root = lab_for(tmp_path, server, study=COUNTS, questions=5, **{cap: 0.0016})
    for _ in range(2):
        report = run(root, server)
        assert (report.batched, report.unsent, report.budget_reached) == (2, 5, True)
        server.clock.advance(days=cap == "max_usd_per_month")
    server.prompt = True
    report = run(root, server)
    assert (report.replies, report.stops, report.budget_reached) == (5, [], False)
    assert sum(spent(root).values()) == pytest.approx(5 * HALF_USD)


@one_protocol
@pytest.mark.parametrize("lacking", ["max_tokens", "price"])
def test_a_cap_refuses_a_batch_whose_cost_has_no_bound(tmp_path, server, lacking):
    with pytest.raises(BadInput, match=f"Give the model `{lacking}"):
        run(lab_for(tmp_path, server, study=COUNTS, model={lacking: None}), server, max_usd=1)
    assert server.jobs == []


@pytest.mark.parametrize(
    "route",
    [{"api": "local"}, {"api": "claude-code"}, {"api": "simulated"}, {"api": "recorded"}, {"flex": True}],
)
@one_protocol
def test_batch_on_a_route_without_one_is_refused_with_its_line(tmp_path, server, route):
    root = lab_for(tmp_path, server, route={"base_url": None, "key_env": None} | route, model={"id": "maker/small"})
    with pytest.raises(BadInput, match=r"litmus.yaml:\d+: .*`batch`"):
        load_lab(root)


@one_protocol
def test_a_compatible_server_without_batches_is_refused_before_any_call(tmp_path, server):
    server.dialect.routes = {"POST /v1/chat/completions": "single"}
    with pytest.raises(BadInput, match=r"litmus.yaml:\d+: route 'desk' cannot send batches"):
        run(root := lab_for(tmp_path, server), server)
    assert (server.singles, open_settings(root).archive.runs) == ([], {})


@pytest.mark.parametrize("server", ["openrouter"], indirect=True)
def test_openrouter_gets_its_hosts_for_the_whole_batch_and_its_bill_is_shared_out(tmp_path, server):
    server.prompt = True
    run(root := lab_for(tmp_path, server, model={"hosts": ["azure"], "price": None}), server)
    assert server.jobs[0].sent["provider"] == {"only": ["azure"], "allow_fallbacks": False}
    assert sum(record.cost_usd for record in records(root)) == pytest.approx(3 * HALF_USD, abs=1e-12)
    with pytest.raises(BadInput, match=r"do not take `provider\.sort`"):
        load_lab(lab_for(root, server, model={"extra": {"provider": {"sort": "price"}}}))


@pytest.mark.parametrize("server", ["anthropic"], indirect=True)
def test_an_arena_plays_a_round_for_each_run_and_then_votes(tmp_path, server):
    ballot = json.dumps({"reason": "Because.", "first_score": 5, "second_score": 4, "verdict": "first"})
    server.respond = lambda prompt: ballot if "Second" in prompt else f"Words {len(server.billed)}."
    root = lab_for(tmp_path, server, models=5, study={"kind": "arena", "matches_per_day": 2})
    for _ in range(30):
        server.end()
        if not run(root, server).unsent:
            break
    assert not has_work(root, server)
    assert {(record.outcome, record.service) for record in records(root)} == {("reply", "batch")}
    assert "judge" in {record.slot.role for record in records(root)}
    assert len({record.slot for record in records(root)}) == server.billed.total()


@pytest.mark.parametrize("server", ["openai", "gemini", "openrouter"], indirect=True)
def test_flex_waits_for_capacity_and_costs_half(tmp_path, server):
    busy = [Refusal(408), Refusal(503), Refusal(429)]
    server.respond = lambda prompt: busy.pop() if busy else "YES"
    root = lab_for(tmp_path, server, route={"batch": False, "flex": True})
    route = open_settings(root).settings.routes["desk"]
    assert (route.deadline_s, route.max_wait_s) == (900, 3600)
    report = run(root, server)
    assert (report.replies, report.rate_limits, report.spent_usd) == (3, 3, pytest.approx(3 * HALF_USD))
    assert {record.service for record in records(root)} == {"flex"}
    assert {body.get("service_tier") or body["serviceTier"] for body in server.singles} == {"flex"}


@one_protocol
def test_a_flex_call_that_is_served_at_the_standard_tier_is_priced_so(tmp_path, server):
    reply = server.dialect.reply
    server.dialect.reply = lambda model, text, request: reply(model, text)
    run(root := lab_for(tmp_path, server, route={"batch": False, "flex": True}), server)
    assert {(record.service, record.cost_usd) for record in records(root)} == {("", FULL_USD)}
