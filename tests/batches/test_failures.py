"""Which of a batch's failures are an ask's own; what its reservation covers; and a provider's small queue."""

import pytest

from tests.batches import dialects
from tests.batches.stand_in import Refusal
from tests.batches.world import lab_for, records, replies, run

one_protocol = pytest.mark.parametrize("server", ["openai"], indirect=True)
COUNTS = {"kind": "counts", "repeats": 1}
BLOCK, UNKNOWN = Refusal(400, "flagged by moderation"), Refusal(400, "Not for this project.")
each_rejection = pytest.mark.parametrize("rejection", [BLOCK, UNKNOWN], ids=["block", "unknown words"])


@each_rejection
@pytest.mark.parametrize("answered", [0, 2])
def test_an_accounts_trouble_settles_nothing(tmp_path, server, rejection, answered):
    server.prompt, server.respond = True, lambda prompt: "YES" if server.billed.total() < answered else rejection
    root = lab_for(tmp_path, server, study=COUNTS, questions=5)
    for _ in range(2):
        report = run(root, server)
        assert (len(replies(root)), report.errors) == (answered, 0)
        assert report.unsent == 5 - answered
    server.respond = lambda prompt: "YES"
    assert run(root, server).unsent == 0
    assert list(server.billed.values()) == [1] * 5


@one_protocol
@each_rejection
def test_an_account_that_is_mended_before_the_batch_is_collected_gets_its_asks_again(tmp_path, server, rejection):
    server.respond = lambda prompt: rejection
    run(root := lab_for(tmp_path, server, study=COUNTS), server)
    server.end()
    server.prompt, server.respond = True, lambda prompt: "YES"
    run(root, server)
    assert [record.attempts[-1].status for record in replies(root)] == [200] * 3


@pytest.mark.parametrize(("questions", "batches"), [(1, 2), (3, 1)])
def test_a_blocked_prompt_is_a_refusal_once_a_canary_is_answered(tmp_path, server, questions, batches):
    server.prompt, server.respond = True, lambda prompt: BLOCK if "Is 0" in prompt else "YES"
    report = run(lab_for(tmp_path, server, questions=questions), server)
    assert (report.replies, report.unsent, report.stops) == (questions, 0, [])
    assert (len(server.jobs), len(server.singles)) == (batches, batches)


@one_protocol
def test_a_ledgers_block_is_kept_when_its_batch_is_collected_on_a_later_day(tmp_path, server):
    server.respond = lambda prompt: BLOCK if "Is 2" in prompt else "YES"
    run(root := lab_for(tmp_path, server), server)
    server.end()
    server.clock.advance()
    assert run(root, server).replies == 3


@one_protocol
def test_trouble_of_the_batch_service_alone_settles_nothing(tmp_path, server):
    server.prompt, server.respond = True, lambda prompt: UNKNOWN if "lucky" in prompt else "OK"
    root = lab_for(tmp_path, server, study=COUNTS, questions=5)
    assert [run(root, server).unsent for _ in range(2)] == [5, 5]


@one_protocol
@pytest.mark.parametrize(("letter", "tokens"), [("中", 1), ("ಕ", 3), ("🀄", 4), ("a", 1)])
def test_a_cap_holds_in_any_script(tmp_path, server, monkeypatch, letter, tokens):
    monkeypatch.setattr(dialects, "INPUT_TOKENS", 800 * tokens + 30)
    server.prompt = True
    study = COUNTS | {"questions": [{"id": f"q{number}", "text": f"{number}{letter * 800}"} for number in range(60)]}
    server.respond = lambda prompt: "YES"
    model = {"max_tokens": 16, "price": {"input": 10, "output": 10}}
    report = run(root := lab_for(tmp_path, server, study=study, model=model), server, max_usd=0.05)
    assert report.budget_reached
    assert 0.01 < sum(record.cost_usd for record in records(root)) <= 0.05


@one_protocol
def test_a_batch_too_large_for_the_queue_goes_as_smaller_ones_in_turn(tmp_path, server):
    create = server.create

    def create_within_the_limit(*details):
        job = create(*details)
        if sum(len(each.requests) for each in server.jobs if each.state == "running") > 6:
            job.fault = "token_limit_exceeded"
            server.end(job, "failed", run=0)
        return job

    server.create, server.respond = create_within_the_limit, lambda prompt: "YES"
    root = lab_for(tmp_path, server, study=COUNTS, questions=20)
    for _ in range(8):  # each command looks once, so what was learned must last
        report = run(root, server)
        server.end()
        server.clock.advance(minutes=1)
    assert (report.unsent, list(server.billed.values())) == (0, [1] * 20)
    assert [len(job.requests) for job in server.jobs][:3] == [20, 10, 5]
    assert len(records(root)) == 20
