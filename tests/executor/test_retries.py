import json
import threading

import pytest

from litmus_pipeline.routes.base import MAX_REPLY_BYTES
from tests.executor.world import Gate, asks, failure, in_turn, lab_at, outcomes, question, records, run
from tests.support.provider import Provider, Response, completion

FAILURES = {
    "500": failure(500),
    "503": failure(503),
    "408": failure(408),
    "dropped connection": None,
    "error inside a 200": Response(200, {"error": {"code": 429}}),
    "cut-off JSON": Response(200, json.dumps(completion("YES")).encode()[:40]),
    "a gateway's page": Response(502, b"<html>Bad Gateway</html>"),
}


def test_a_record_holds_the_request_and_the_whole_response(tmp_path, provider):
    lab = lab_at(tmp_path, provider.url)
    report = run(lab, asks(1))
    (record,) = records(lab)
    (attempt,) = record.attempts
    assert record.request == provider.requests[0]
    assert (attempt.status, json.loads(attempt.body)) == (200, completion("YES", "alpha"))
    assert attempt.at.date() == lab.today()
    assert (record.outcome, record.cost_usd, record.cost_basis, record.resent) == ("reply", 0.001, "billed", False)
    assert (report.replies, report.requests, report.spent_usd, report.stops) == (1, 1, 0.001, [])


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_retried_and_both_attempts_are_kept(tmp_path, provider, name):
    provider.respond = in_turn(FAILURES[name], "NO")
    lab = lab_at(tmp_path, provider.url)
    run(lab, asks(1))
    (record,) = records(lab)
    first, second = record.attempts
    assert (record.outcome, record.cause, len(provider.requests)) == ("reply", "", 2)
    assert (first.status, first.fault) == ((FAILURES[name].status, None) if FAILURES[name] else (None, "connection"))
    assert json.loads(second.body) == completion("NO", "alpha")


@pytest.mark.parametrize("name", FAILURES)
def test_a_second_failure_while_others_are_answered_is_an_error_and_never_a_blank_reply(tmp_path, provider, name):
    provider.respond = lambda request: FAILURES[name] if question(request) == "q0" else "YES"
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 1, "requests_per_minute": 1200})
    report = run(lab, asks(8))
    (record,) = [record for record in records(lab) if record.outcome != "reply"]
    assert (record.outcome, len(record.attempts), len(provider.requests)) == ("error", 2, 9)
    assert record.cause
    assert (report.replies, report.errors, report.unsent) == (7, 1, 0)


def test_a_route_may_allow_more_retries(tmp_path, provider):
    provider.respond = lambda request: failure(500) if question(request) == "q0" else "YES"
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 1, "requests_per_minute": 1200, "retries": 3})
    run(lab, asks(30))
    assert [len(record.attempts) for record in records(lab) if record.outcome == "error"] == [4]


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("", "reply"),
        (Response(200, completion("Well", finish_reason="length")), "reply"),
        (Response(200, completion(None, finish_reason="content_filter")), "reply"),
        (failure(403, "Your input was flagged by moderation"), "reply"),
        (failure(400, "This model's maximum context length is 8192 tokens"), "error"),
    ],
    ids=["empty", "cut off", "filtered", "moderation block", "too long"],
)
def test_an_answer_or_a_hopeless_ask_is_sent_once(tmp_path, provider, response, outcome):
    provider.respond = in_turn(response, "YES")
    lab = lab_at(tmp_path, provider.url)
    run(lab, asks(1))
    assert (outcomes(lab), list(map(question, provider.requests)).count("q0")) == ({outcome: 1}, 1)


def test_a_call_that_hangs_ends_at_the_deadline(tmp_path, provider):
    gate = Gate()
    provider.respond = lambda request: gate(request) if question(request) == "q0" else "OK"
    lab = lab_at(tmp_path, provider.url, route={"deadline_s": 0.3})
    run(lab, asks(1))
    gate.open()
    (record,) = records(lab)
    assert (record.outcome, record.cause) == ("error", "the call timed out")
    assert [attempt.fault for attempt in record.attempts] == ["timeout"] * 3


def test_the_deadline_covers_a_response_that_never_stops_trickling(tmp_path):
    done = threading.Event()

    class Trickle(Provider):
        def finish_request(self, connection, address):
            connection.sendall(b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n")
            while not done.wait(0.01):
                connection.sendall(b"1\r\n \r\n")

    with Trickle() as provider:
        lab = lab_at(tmp_path, provider.url, route={"deadline_s": 0.2, "outage_wait_s": 0})
        run(lab, asks(1))
        done.set()
    assert [attempt.fault for attempt in records(lab)[0].attempts] == ["timeout", "timeout"]


def test_a_response_past_the_size_limit_is_an_error_at_once_and_is_not_stored(tmp_path, provider):
    provider.respond = lambda request: "x" * (MAX_REPLY_BYTES if question(request) == "q0" else 1_000_000)
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 1})
    run(lab, asks(2))
    large, allowed = sorted(records(lab), key=lambda record: record.slot)
    assert (large.outcome, large.cause) == ("error", "the response was larger than 4 MiB")
    assert [attempt.body for attempt in large.attempts] == [""]
    assert (allowed.outcome, len(provider.requests)) == ("reply", 2)
