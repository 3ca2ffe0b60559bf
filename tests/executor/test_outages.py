"""Outages, over real connections."""

import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from litmus_pipeline.collecting.executor import Executor, hangs
from litmus_pipeline.studies.loading import load_lab
from tests.executor.world import PRICE, Gate, asks, canaries, failure, lab_at, outcomes, question, records, run, until
from tests.support.labs import litmus, make_lab
from tests.support.provider import Provider, Response

OUTAGES = {"503": failure(503), "529": failure(529), "html": Response(200, b"<html>Soon</html>"), "dropped": None}


def down_for(seconds, response):
    """From the first request on."""
    began = []

    def respond(request):
        began.append(time.monotonic())
        return response if began[-1] - began[0] < seconds else "YES"

    return respond


@contextmanager
def frozen_server():
    """The system accepts connections to it, and nothing ever reads them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/v1"


@pytest.mark.parametrize(("items", "concurrency"), [(1, 8), (3, 1), (100, 64)])
def test_an_outage_loses_nothing_and_every_attempt_is_kept(tmp_path, provider, items, concurrency):
    provider.respond = down_for(0.9, failure(503))
    lab = lab_at(tmp_path, provider.url, route={"concurrency": concurrency})
    report = run(lab, asks(items))
    assert (outcomes(lab), report.stops, report.outage, report.paused) == ({"reply": items}, [], False, [])
    assert sum(len(record.attempts) for record in records(lab) + canaries(lab)) == len(provider.requests)


def test_a_model_that_is_down_holds_up_no_other_and_is_not_waited_for_again(tmp_path, provider):
    provider.respond = lambda request: failure(503) if request["model"] == "alpha" else "YES"
    lab, shown = lab_at(tmp_path, provider.url, route={"concurrency": 1, "outage_wait_s": 1.5}), []
    with Executor(lab, watcher=shown.append) as executor:
        executor.run(asks(20) + asks(5, "beta"))
        sent = len(provider.requests)
        executor.run(asks(range(20, 30)) + asks([5], "beta"))
    report = executor.report
    assert provider.requests[sent - 1]["model"] == "alpha"
    assert (report.replies, report.errors, report.unsent, report.outage) == (6, 0, 30, True)
    assert len(provider.requests) == sent + 1 <= 14
    assert ["alpha"] in [each.paused for each in shown]
    assert report.stops[0].startswith("Model 'alpha' stopped: it is down: the provider failed (HTTP 503)")


def test_a_route_that_was_waited_for_in_vain_gives_its_next_model_one_probe(tmp_path, provider):
    provider.respond = lambda request: failure(503)
    with Executor(lab_at(tmp_path, provider.url, route={"concurrency": 1, "outage_wait_s": 1})) as executor:
        executor.run(asks(20))
        executor.run(asks(20, "beta"))
    assert Counter(request["model"] for request in provider.requests)["beta"] == 5


def test_a_model_that_hangs_leaves_calls_in_flight_to_the_others(tmp_path, provider):
    gate, shown = Gate(), []
    provider.respond = lambda request: gate(request) if request["model"] == "alpha" else "YES"
    mixed = [ask for number in range(20) for model in ("alpha", "beta") for ask in asks([number], model)]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, lab_at(tmp_path, provider.url), mixed, watcher=shown.append)
        until(lambda: shown and shown[-1].replies == 20)
        gate.open()
    assert running.result().replies == 40


def test_refused_connections_use_none_of_the_cap(tmp_path):
    with Provider(started=False) as provider:
        lab = lab_at(tmp_path, provider.url, model={"price": PRICE})
        report = run(lab, asks(5, max_tokens=50), max_usd=0.005, watcher=lambda now: now.paused and provider.start())
    assert (report.replies, report.unknown_costs, report.notes) == (5, 0, [])
    assert report.requests > 5


def test_an_interrupt_ends_a_pause_and_keeps_its_attempts(tmp_path, provider):
    provider.respond = lambda request: failure(503)
    lab = lab_at(tmp_path, provider.url)

    def press(report):
        if report.paused and not report.interrupted:
            executor.interrupt()

    with Executor(lab, watcher=press) as executor:
        executor.run(asks(30))
    assert (executor.report.unsent, executor.report.outage) == (30, False)
    assert sum(len(record.attempts) for record in records(lab)) == len(provider.requests)


def test_a_slow_call_is_not_cut_off_while_its_server_is_alive(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(hangs, "SHORTEST_HANG_S", 1)

    def respond(request):
        if request:
            until(lambda: provider.requests.count({}) >= 3)
            return "YES"
        return failure(401)

    provider.respond = respond
    report = run(lab_at(tmp_path, provider.url, route={"outage_wait_s": 0}), asks(1))
    assert (report.replies, report.requests) == (1, 1)


def test_a_live_check_is_not_waited_for(tmp_path, provider):
    provider.respond = lambda request: failure(503)
    (ask,) = asks(1)
    report = run(lab_at(tmp_path, provider.url), [replace(ask, slot=replace(ask.slot, role="probe"))])
    assert (report.errors, report.requests, report.outage) == (1, 2, False)


def test_simulated_errors_are_plain_errors(tmp_path):
    report = run(lab_at(tmp_path, None, route={"api": "simulated", "error_rate": 1}), asks(20))
    assert (report.errors, report.requests, report.stops) == (20, 20, [])


@pytest.mark.slow
def test_the_command_waits_out_what_passes_gives_up_what_does_not_and_publishes_no_outage(tmp_path, monkeypatch):
    monkeypatch.setattr(hangs, "SHORTEST_HANG_S", 3)
    behaviours = {f"m-{name}": down_for(1, response) for name, response in OUTAGES.items()}
    behaviours["m-down"] = lambda request: failure(503)
    behaviours["m-poison"] = lambda request: failure(500) if question(request) == "Is 9 lucky?" else "YES"
    behaviours["m-barred"] = lambda request: failure(403, "Blocked") if question(request) == "Is 9 lucky?" else "YES"
    stall = down_for(0.1, "stall")
    behaviours["m-timeouts"] = lambda request: time.sleep(3) if stall(request) == "stall" else "YES"

    def respond(request):
        if request["model"] == "m-529" and sum(each.get("model") == "m-529" for each in provider.requests) > 10:
            late.start()
        return behaviours[request["model"]](request)

    with (
        Provider(respond) as provider,
        Provider(started=False) as late,
        Provider(started=False) as absent,
        frozen_server() as frozen,
    ):
        routes = {name: {"base_url": provider.url} for name in behaviours}
        routes["m-down"]["outage_wait_s"] = 1
        routes["m-timeouts"]["deadline_s"] = 2
        routes["m-barred"]["concurrency"] = 1
        routes["m-late"] = {"base_url": late.url}
        routes["m-absent"] = {"base_url": absent.url, "outage_wait_s": 1}
        routes["m-frozen"] = {"base_url": frozen, "outage_wait_s": 1}
        settings = {
            "routes": {name: {"api": "openai", **route} for name, route in routes.items()},
            "models": {name: {"route": name} for name in routes},
        }
        study = {"kind": "counts", "questions": "q.csv", "repeats": 1}
        studies = {"few": {"models": [name for name in routes if name != "m-barred"]}, "many": {"models": ["m-barred"]}}
        files = {
            f"studies/{name}/q.csv": "id,text\n" + "".join(f"q{n},Is {n} lucky?\n" for n in range(size))
            for name, size in (("few", 10), ("many", 200))
        }
        root = make_lab(tmp_path, settings, {name: study | own for name, own in studies.items()}, files)
        result = litmus(root, "run")

    settled = Counter((each.slot.model, each.outcome) for each in records(load_lab(root)) if each.outcome != "unsent")
    assert settled == {
        **{(f"m-{name}", "reply"): 10 for name in (*OUTAGES, "timeouts", "late")},
        ("m-poison", "reply"): 9,
        ("m-poison", "error"): 1,
        ("m-barred", "reply"): 199,
        ("m-barred", "error"): 1,
    }
    output = " ".join(result.output.split())
    assert result.exit_code == 1
    assert "Incomplete: 30 unsent." in output
    assert "Model 'm-down' stopped: it is down" in output
    assert "Route 'm-absent' stopped: the server could not be connected to. Check the network" in output
    assert "Route 'm-frozen' stopped: the server answers nothing" in output
    assert canaries(load_lab(root))
    assert litmus(root, "verify", root / "site").exit_code == 0
