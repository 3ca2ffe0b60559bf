"""A response that is not a model's reply settles an ask only if the model answers a later call or a canary."""

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.executor.world import CANARY, asks, canaries, failure, in_turn, lab_at, outcomes, question, records, run
from tests.pilot.world import RUBRIC, is_vote, pilot, playing, questions, write_lab
from tests.support.provider import Response


def over_budget(source):
    error = {"code": 403, "message": "Blocked by a guardrail.", "metadata": {"limit_source": f"openrouter_{source}"}}
    return Response(403, {"error": error})


BLOCK = failure(403, "Your input was flagged by moderation")
UNKNOWN = failure(400, "Not available in your region.", "FAILED_PRECONDITION")
REJECTIONS = {
    "a guardrail's budget": over_budget("guardrail_budget"),
    "a workspace's budget": over_budget("workspace_budget"),
    "a key's limit": over_budget("key_limit"),
    "words of moderation": BLOCK,
    "unknown words": UNKNOWN,
    "a restricted organization": failure(400, "Organization has been restricted.", "organization_restricted"),
    "words of length": failure(400, "The context length is exceeded."),
    "words of a cut-off": failure(400, "Could not finish the message because max_tokens was reached."),
    "a bad key in a list": Response(400, [{"error": {"code": 400, "message": "Please pass a valid API key"}}]),
    "inside a 200": Response(200, {"error": {"code": 403, "message": "flagged"}}),
}


@pytest.mark.parametrize("name", REJECTIONS)
@pytest.mark.parametrize(("answered", "concurrency"), [(0, 1), (0, 8), (5, 1), (19, 1)])
def test_an_accounts_trouble_settles_nothing_whatever_its_words(tmp_path, provider, name, answered, concurrency):
    provider.respond = lambda request: REJECTIONS[name] if len(provider.requests) > answered else "YES"
    report = run(lab := lab_at(tmp_path, provider.url, route={"concurrency": concurrency}), asks(20))
    assert (report.replies, report.errors, report.unsent, len(report.stops)) == (answered, 0, 20 - answered, 1)
    assert outcomes(lab).keys() <= {"unsent", "reply"}
    # Responses come in any order, so every other call in flight may fail and be replaced before two in a row have.
    assert report.requests <= answered + concurrency + concurrency // 2 + 4


@pytest.mark.parametrize(("response", "outcome"), [(BLOCK, "reply"), (UNKNOWN, "error")], ids=["block", "error"])
@pytest.mark.parametrize(("odd", "paid_canaries"), [(0, 0), (9, 1)], ids=["first", "last"])
def test_a_later_reply_or_a_canary_settles_one_prompt(tmp_path, provider, response, outcome, odd, paid_canaries):
    provider.respond = lambda request: response if question(request) == f"q{odd}" else "YES"
    report = run(lab := lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(10))
    (record,) = [each for each in records(lab) if each.slot.item == f"q{odd}"]
    assert (record.outcome, len(record.attempts), len(canaries(lab))) == (outcome, 1, paid_canaries)
    assert (report.unsent, report.stops) == (0, [])


@pytest.mark.parametrize("concurrency", [1, 8])
def test_a_study_whose_every_question_is_blocked_is_a_finding_and_takes_few_canaries(tmp_path, provider, concurrency):
    provider.respond = in_turn(BLOCK)
    report = run(lab := lab_at(tmp_path, provider.url, route={"concurrency": concurrency}), asks(150))
    assert (report.replies, report.stops, report.requests - len(canaries(lab))) == (150, [], 150)
    assert len(canaries(lab)) <= 8


@pytest.mark.parametrize("words", ["usage limit", "has been suspended", "no such model"])
def test_a_prompt_that_an_error_quotes_stops_no_other(tmp_path, provider, words):
    provider.respond = lambda request: failure(400, f"Bad input: {words}") if question(request) == "q0" else "YES"
    report = run(lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(10))
    assert (report.replies, report.errors, report.stops) == (9, 1, [])


def test_a_budget_that_is_spent_for_a_moment_costs_no_reply(tmp_path, provider):
    provider.respond = lambda request: over_budget("key_limit") if len(provider.requests) == 3 else "YES"
    run(lab := lab_at(tmp_path, provider.url, route={"concurrency": 1}), asks(10))
    assert [record.attempts[-1].status for record in records(lab)] == [200] * 10


def test_a_model_that_takes_no_system_prompt_stops_only_the_asks_that_have_one(tmp_path, provider):
    provider.respond = lambda request: UNKNOWN if len(request["messages"]) > 1 else "YES"
    mixed = asks(range(10), system="Private words.") + asks(range(10, 20))
    report = run(lab := lab_at(tmp_path, provider.url, route={"concurrency": 1}), mixed)
    assert (report.replies, report.errors, report.unsent) == (10, 0, 10)
    assert "Private" not in str(canaries(lab))


def test_votes_wait_for_the_judges_account_and_nothing_is_paid_twice(tmp_path, provider):
    answering = playing()
    provider.respond = lambda request: BLOCK if request["model"] == "gamma" else answering(request)
    root = write_lab(tmp_path, provider, {"trial": RUBRIC | {"questions": questions(1)}})
    report = collect(load_lab(root))
    assert (report.replies, report.errors, report.unsent) == (6, 0, 6)
    provider.respond, provider.requests = answering, []
    assert collect(load_lab(root)).replies == 6
    assert [is_vote(request) for request in provider.requests] == [True] * 6


def test_a_pilot_keeps_no_refusal_without_evidence(tmp_path, provider):
    study = {"kind": "counts", "models": ["alpha"], "repeats": 1, "questions": questions(1)}
    root = write_lab(tmp_path, provider, {"trial": study})
    provider.respond = lambda request: BLOCK
    pilot(root, exit_code=1)
    provider.respond, provider.requests = in_turn(BLOCK), []
    pilot(root)
    pilot(root)
    assert [question(request) == CANARY for request in provider.requests] == [False, True]
