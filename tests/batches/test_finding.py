"""A batch whose id was never heard is found again, or the user is told. It is never sent again on a guess."""

import json

import pytest

from tests.batches.stand_in import KEY, Refusal
from tests.batches.world import is_create, lab_for, once, records, replies, run, still_open
from tests.support.labs import litmus

unlabelled = pytest.mark.parametrize("server", ["anthropic", "openrouter"], indirect=True)


def strangers(server, count):
    """Batches of the same size and model, from another program on the account."""
    body = {"messages": [{"content": "Is 99 lucky?"}], "contents": [{"parts": [{"text": "Is 99 lucky?"}]}]}
    return [server.create("m0", [(f"other-{number}", body) for number in range(3)]) for _ in range(count)]


def unheard(tmp_path, server):
    """A lab whose batch was made between others, while the connection broke."""
    strangers(server, 3)
    server.after = once(is_create, lambda: strangers(server, 3))
    report = run(root := lab_for(tmp_path, server), server)
    assert (report.batched, len(server.jobs)) == (3, 7)
    return root, server.jobs[3]


def test_it_is_found_among_batches_that_look_the_same(tmp_path, server):
    root, own = unheard(tmp_path, server)
    server.clock.advance(hours=7)
    for stranger in server.jobs[4:]:
        server.end(stranger)
    assert run(root, server).batched == 3
    server.end(own)
    assert run(root, server).replies == 3
    assert len(server.jobs) == 7
    assert len(replies(root)) == 3


def test_a_server_error_is_no_proof_that_no_batch_was_made(tmp_path, server):
    def fail():
        raise Refusal(502)

    server.prompt, server.after = True, once(is_create, fail)
    assert run(lab_for(tmp_path, server), server).replies == 3
    assert len(server.jobs) == 1


def test_one_that_never_arrived_is_sent_once_the_list_has_lacked_it_for_a_while(tmp_path, server):
    server.prompt, server.before = True, once(is_create)
    root = lab_for(tmp_path, server)
    for _ in range(2):
        assert "may or may not have reached" in run(root, server).notes[0]
    assert server.jobs == []
    server.clock.advance(minutes=3)
    assert run(root, server).replies == 3
    assert sorted(server.billed.values()) == [1, 1, 1]


def test_another_key_cannot_show_that_it_never_arrived(tmp_path, server):
    server.before = once(is_create)
    run(root := lab_for(tmp_path, server), server)
    server.keys.add(KEY + "2")
    (root / ".env").write_text(f"STAND_IN_KEY={KEY}2\n")
    server.clock.advance(hours=7)
    (stop,) = run(root, server).stops
    name = still_open(root)[0].name
    assert "another account's" in stop
    assert f"litmus batches settle {name}" in stop
    assert server.jobs == []

    assert litmus(root, "batches", "settle", name, "--never-sent").exit_code == 0
    assert run(root, server).batched == 3
    assert len(server.jobs) == 1


@pytest.mark.parametrize("server", ["openrouter"], indirect=True)
def test_a_likeness_with_no_results_stops_it_until_the_user_names_the_id(tmp_path, server):
    root, own = unheard(tmp_path, server)
    server.end(state="cancelled", run=0)
    server.clock.advance(hours=7)
    for _ in range(2):
        assert own.id in run(root, server).stops[0]
    (listed,) = json.loads(litmus(root, "batches", "--json").stdout)
    assert listed["state"] == "stuck"
    assert listed["batch"] in litmus(root, "status").output

    assert litmus(root, "batches", "settle", listed["batch"], "--id", "batch_none").exit_code == 1
    assert litmus(root, "batches", "settle", listed["batch"], "--id", own.id).exit_code == 0
    assert "cancelled" in run(root, server).stops[0]
    assert (still_open(root), len(server.jobs)) == ([], 7)


@unlabelled
def test_a_wrong_id_from_the_user_attaches_nothing(tmp_path, server):
    root, own = unheard(tmp_path, server)
    name = still_open(root)[0].name
    litmus(root, "batches", "settle", name, "--id", server.jobs[-1].id)
    server.end()
    assert "none of the results" in run(root, server).stops[0]
    assert records(root) == []
    litmus(root, "batches", "settle", name, "--id", own.id)
    assert run(root, server).replies == 3


def test_one_that_the_provider_has_lost_can_be_given_up_and_counts_as_spent(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    (batch,) = still_open(root)
    assert "needs no settling" in litmus(root, "batches", "settle", batch.name, "--lost").output
    server.jobs.clear()
    assert "no longer has it" in run(root, server).stops[0]
    litmus(root, "batches", "settle", batch.name, "--lost")
    assert sum(record.held_usd for record in records(root)) == pytest.approx(batch.reserved / 1e12)
    server.prompt = True
    run(root, server)
    assert [record.resent for record in replies(root)] == [True] * 3


@pytest.mark.parametrize("server", ["openai"], indirect=True)
def test_a_provider_that_is_down_or_a_key_that_is_gone_leaves_it_open(tmp_path, server):
    run(root := lab_for(tmp_path, server), server)
    server.end()
    server.before = lambda method, path: "content" in path
    assert "could not be collected" in run(root, server).stops[0]
    (root / ".env").unlink()
    assert "STAND_IN_KEY, which is not set" in run(root, server).stops[0]
    server.before = lambda method, path: None
    assert run(lab_for(root, server), server).replies == 3


@pytest.mark.parametrize("server", ["openai"], indirect=True)
@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_a_backup_brings_back_a_damaged_batch(tmp_path, server, suffix):
    run(root := lab_for(tmp_path / "lab", server), server)
    backup = tmp_path / "lab.tar.gz"
    assert litmus(root, "backup", backup).exit_code == 0
    next(root.glob(f"data/raw/batches/*.{suffix}")).write_text("{")
    result = litmus(root, "run")
    assert result.exit_code == 1
    assert "Restore it from a backup" in result.output
    litmus(root, "restore", backup, root)
    server.end()
    assert run(root, server).replies == 3
    assert len(server.jobs) == 1
