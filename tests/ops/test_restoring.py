"""Pilots, drafts, open batches and withholdings through a backup and a restore."""

import shutil
from functools import partial
from http.server import ThreadingHTTPServer
from threading import Thread

import pytest

from litmus_pipeline.cli.serving import SiteHandler
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.drafts import release
from litmus_pipeline.studies.loading import load_lab
from tests.batches import world as batches
from tests.batches.dialects import DIALECTS
from tests.batches.stand_in import StandIn
from tests.pilot.world import pilot, playing, questions, sent, write_lab
from tests.support.labs import Calendar, litmus

LEDGER = {"kind": "ledger", "models": ["alpha"], "questions": questions(1), "baseline": {"days": 0}}
TRIAL = {"kind": "counts", "models": ["alpha"], "repeats": 1, "questions": questions(2, "Is {} unready?")}


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "lab.tar.gz"


@pytest.fixture
def root(tmp_path, provider, backup):
    """A running ledger and a piloted draft, backed up."""
    provider.respond = playing(lambda request: "YES")
    collect(load_lab(write_lab(tmp_path / "lab", provider, {"daily": LEDGER})))
    pilot(root := write_lab(tmp_path / "lab", provider, {"trial": TRIAL}, max_usd_per_day=5))
    assert litmus(root, "backup", backup).exit_code == 0
    sent(provider)
    return root


@pytest.fixture
def server():
    with StandIn(DIALECTS["openai"], batches.echo, Calendar(), prompt=False) as stand_in:
        yield stand_in


def restore(backup, root, exit_code=0):
    result = litmus(root, "restore", backup, root)
    assert result.exit_code == exit_code, result.output
    return " ".join(result.output.split())


def test_a_clone_gets_its_pilots_and_drafts_back(root, backup, provider):
    shutil.rmtree(root / "data")
    restore(backup, root)
    assert collect(release(load_lab(root), [])).replies == 0
    assert (pilot(root)["new"], provider.requests) == (0, [])


def test_a_draft_that_was_run_since_is_not_held_again(root, backup, provider):
    collect(release(load_lab(root), ["trial"]))
    assert "Nothing was changed" in restore(backup, root)
    assert not load_lab(write_lab(root, provider, {"trial": TRIAL | {"title": "Amended"}})).drafts


@pytest.mark.parametrize("file", ["runs/trial/*-0001.jsonl", "runs/trial/plan-*", "log.jsonl"])
def test_a_damaged_pilot_is_refused_by_backup_and_mended_by_restore(root, backup, file):
    good, path = backup.read_bytes(), next((root / "data/raw/pilots").glob(file))
    whole = path.read_bytes()
    path.write_bytes(whole[5:])
    assert (litmus(root, "backup", backup).exit_code, backup.read_bytes()) == (1, good)
    restore(backup, root)
    assert path.read_bytes() == whole
    assert collect(load_lab(root), again=True).replies == 1


def test_a_clone_without_its_record_does_not_replace_a_good_backup(root, backup):
    good = backup.read_bytes()
    shutil.rmtree(root / "data")
    assert (litmus(root, "backup", backup).exit_code, backup.read_bytes()) == (2, good)


def test_a_backup_from_before_a_withholding_cannot_publish_the_text_again(root, backup):
    assert litmus(root, "withhold", "daily", "--item", "q0", "--reason", "It names a person.").exit_code == 0
    collect(load_lab(root))
    shutil.rmtree(root / "data")
    restore(backup, root)
    result = litmus(root, "publish")
    assert (result.exit_code, "older than litmus.record" in " ".join(result.output.split())) == (2, True)


@pytest.mark.parametrize("survivor", ["damaged lab", "url", "--site", "nothing"])
def test_a_new_folder_withholds_again_what_was_withheld_after_the_backup(root, backup, tmp_path, survivor):
    handler = partial(SiteHandler, directory=tmp_path / "hosted")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        if survivor == "url":
            settings = root / "litmus.yaml"
            settings.write_text(f"url: http://127.0.0.1:{host.server_port}/\n{settings.read_text()}")
            assert litmus(root, "backup", backup).exit_code == 0
        lab = load_lab(root)
        first = next(lab.archive.slots(lab.archive.runs_of("daily")[0].id)).id
        collect(lab, again=True)
        second = next(lab.archive.slots(lab.archive.runs_of("daily")[1].id)).id
        for what in (("--call", first), ("--call", first, "--undo"), ("--call", second), ("--item", "q0")):
            assert litmus(root, "withhold", "daily", *what, "--reason", "It names a person.").exit_code == 0

        lines = lab.archive.log.path.read_bytes().splitlines(keepends=True)
        (raw := tmp_path / "hosted" / "raw").mkdir(parents=True)
        (raw / "log.0001.jsonl").write_bytes(b"".join(lines[:-1]))
        (raw / "log.jsonl").write_bytes(lines[-1])
        lab.archive.log.path.write_bytes(b"".join(lines)[5:])
        if survivor != "damaged lab":
            shutil.rmtree(root)
        options = ["--site", raw.parent] if survivor == "--site" else []
        result = litmus(root, "restore", backup, tmp_path / "new", *options)
        host.shutdown()
    said, withheld = " ".join(result.output.split()), list(load_lab(tmp_path / "new").archive.withheld["daily"])
    if survivor == "nothing":
        assert (withheld, "would be published again" in said) == ([], True)
        assert litmus(root, "restore", backup, tmp_path / "other", "--site", tmp_path).exit_code == 2
    else:
        assert (withheld, f"lacks call {second}" in said) == ([("", "q0")], True)


def test_a_backup_whose_log_has_parted_adds_no_batch(tmp_path, backup, server):
    copy = shutil.copytree(first := batches.lab_for(tmp_path / "first", server), tmp_path / "copy")
    batches.run(first, server)
    assert litmus(first, "backup", backup).exit_code == 0
    batches.has_work(batches.lab_for(copy, server, title="Another title"), server)
    assert "the logs have parted" in restore(backup, copy, exit_code=1)
    assert batches.still_open(copy) == []


def test_a_batch_that_lost_some_asks_is_refused_by_backup_and_mended_by_restore(tmp_path, backup, server):
    batches.run(root := batches.lab_for(tmp_path / "lab", server), server)
    assert litmus(root, "backup", backup).exit_code == 0
    asks = next(root.glob("data/raw/batches/*.jsonl"))
    asks.write_bytes(asks.read_bytes().splitlines(keepends=True)[0])
    assert litmus(root, "backup", backup).exit_code == 1
    restore(backup, root)
    server.end()
    assert (batches.run(root, server).replies, len(server.jobs)) == (3, 1)


def test_a_batch_that_the_backup_has_collected_is_closed(tmp_path, backup, server):
    batches.run(root := batches.lab_for(tmp_path / "lab", server), server)
    behind = shutil.copytree(root, tmp_path / "behind")
    server.end()
    batches.run(root, server)
    assert litmus(root, "backup", backup).exit_code == 0
    restore(backup, behind)
    assert (batches.still_open(behind), len(batches.replies(behind))) == ([], 3)
