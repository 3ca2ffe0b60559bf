import asyncio

import pytest

from litmus_pipeline.collecting.executor import Executor
from litmus_pipeline.routes import api_named
from tests.executor.world import asks, canaries, failure, lab_at, outcomes, question, records, run

KEY = "sk-test-4f9a1c77e0b24d58a3"
TEMPERATURE = failure(400, "Unsupported value: 'temperature'")
FORBIDDEN = failure(403, "Blocked by the gateway")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (failure(401, "Incorrect API key provided"), "the key or login was refused"),
        (failure(402, "Insufficient credits"), "no credit left"),
        (failure(429, "You exceeded your current quota", code="insufficient_quota"), "no credit left"),
    ],
    ids=["bad key", "empty balance", "no credit as a 429"],
)
def test_a_bad_key_or_an_empty_balance_stops_that_route_alone(tmp_path, provider, response, cause):
    provider.respond = lambda request: "YES" if request["model"] == "gamma" else response
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 2})
    report = run(lab, asks(20) + asks(20, "beta") + asks(20, "gamma"))
    assert (report.replies, report.errors, report.unsent) == (20, 0, 40)
    (message,) = report.stops
    assert message.startswith("Route 'main' stopped")
    assert cause in message
    refused = [record for record in records(lab) if record.slot.route == "main"]
    assert 1 <= len(refused) == len(provider.requests) - 20 <= 2
    for record in refused:
        assert (record.outcome, [attempt.status for attempt in record.attempts]) == ("unsent", [response.status])
        assert cause in record.cause


@pytest.mark.parametrize(
    ("response", "requests"),
    [(failure(404, "The model does not exist"), 1), (TEMPERATURE, 4), (FORBIDDEN, 4)],
    ids=["unknown", "setting", "forbidden"],
)
def test_a_model_that_is_turned_away_on_every_ask_stops_early_and_alone(tmp_path, provider, response, requests):
    provider.respond = lambda request: response if request["model"] == "alpha" else "YES"
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(10) + asks(10, "beta"))
    assert (report.replies, report.errors, report.unsent, report.requests) == (10, 0, 10, 10 + requests)
    assert not report.outage
    assert report.stops[0].startswith("Model 'alpha' stopped")
    assert response.body["error"]["message"] in report.stops[0]


@pytest.mark.parametrize("response", [FORBIDDEN, TEMPERATURE], ids=["forbidden", "setting"])
@pytest.mark.parametrize(("odd", "concurrency"), [(0, 1), (9, 1), (19, 1), (0, 64)])
def test_one_prompt_that_is_turned_away_is_an_error_at_once(tmp_path, provider, response, odd, concurrency):
    provider.respond = lambda request: response if question(request) == f"q{odd}" else "YES"
    report = run(lab := lab_at(tmp_path, provider.url, route={"concurrency": concurrency}), asks(20))
    assert (report.replies, report.errors, report.requests - len(canaries(lab)), report.stops) == (19, 1, 20, [])


@pytest.mark.parametrize("barred", [range(6), range(14, 20), range(20)[::3]], ids=["first", "last", "scattered"])
def test_several_prompts_that_are_turned_away_stop_no_other(tmp_path, provider, barred):
    provider.respond = lambda request: FORBIDDEN if question(request) in [f"q{n}" for n in barred] else "YES"
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(20))
    assert (report.replies, report.errors, report.stops) == (20 - len(barred), len(barred), [])


@pytest.mark.parametrize(("all_barred", "errors"), [(False, 1), (True, 0)])
def test_a_canary_decides_when_the_only_ask_is_turned_away(tmp_path, provider, all_barred, errors):
    provider.respond = lambda request: FORBIDDEN if all_barred or question(request) == "q0" else "OK"
    lab = lab_at(tmp_path, provider.url)
    report = run(lab, asks(1, system="Private words.", temperature=0))
    assert (report.errors, report.unsent, report.requests) == (errors, 1 - errors, 2)
    (canary,) = canaries(lab)
    assert (canary.request["temperature"], "Private" in str(canary.request)) == (0, False)


def test_access_that_ends_during_a_run_makes_no_error(tmp_path, provider):
    provider.respond = lambda request: FORBIDDEN if len(provider.requests) > 5 else "YES"
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(20))
    assert (report.replies, report.errors, report.unsent) == (5, 0, 15)


def test_replies_under_other_settings_do_not_make_a_rejected_setting_an_error(tmp_path, provider):
    provider.respond = lambda request: TEMPERATURE if "temperature" in request else "YES"
    mixed = [ask for n in range(20) for ask in asks([n], temperature=0 if n % 2 else None)]
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), mixed)
    assert report.errors == 0
    assert "rejected a setting" in report.stops[0]


def test_a_stopped_route_stays_stopped_in_later_rounds(tmp_path, provider):
    provider.respond = lambda request: failure(401)
    with Executor(lab_at(tmp_path, provider.url)) as executor:
        executor.run(asks(1))
        executor.run(asks(5, "beta"))
        assert (executor.report.unsent, len(provider.requests)) == (6, 1)


def test_a_route_that_cannot_be_opened_sends_nothing(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("TEST_KEY", f"“{KEY}”")
    lab = lab_at(tmp_path, provider.url, route={"key_env": "TEST_KEY"})
    report = run(lab, asks(3))
    assert (report.unsent, provider.requests, records(lab)) == (3, [], [])
    assert "TEST_KEY holds a character that no key has" in report.stops[0]


def test_an_echoed_key_reaches_no_file_and_no_message(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)
    replies = {"q0": f"Your key is {KEY}", "q1": failure(500, f"bad {KEY}"), "q2": failure(402, f"{KEY} is empty")}
    provider.respond = lambda request: replies[question(request)]
    lab = lab_at(tmp_path, provider.url, route={"key_env": "TEST_KEY", "concurrency": 1})
    written = []

    def read_files(report):
        written.extend(path.read_bytes() for path in (tmp_path / "data" / "raw").rglob("*.jo*"))
        written.extend(path.read_bytes() for path in (tmp_path / "data" / "raw").rglob("*.jsonl"))

    report = run(lab, asks(3), watcher=read_files)
    assert provider.seen[0][1]["authorization"] == f"Bearer {KEY}"
    assert "[key] is empty" in report.stops[0]
    assert b"Your key is [key]" in b"".join(written)
    assert KEY.encode() not in b"".join(written)


def test_a_fault_in_litmus_keeps_the_calls_already_paid_for(tmp_path, provider, monkeypatch):
    api = api_named("openai")
    request = api.request
    monkeypatch.setattr(
        api, "request", lambda route, model, ask: request(route, model, ask) if ask.slot.item != "q6" else 1 / 0
    )
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 4})
    with pytest.raises(ZeroDivisionError):
        run(lab, asks(50))
    assert 3 <= len(provider.requests) <= 6
    assert outcomes(lab) == {"reply": len(provider.requests)}


def test_it_runs_inside_an_event_loop_as_in_a_notebook(tmp_path, provider):
    async def cell():
        return run(lab_at(tmp_path, provider.url), asks(2))

    assert asyncio.run(cell()).replies == 2
