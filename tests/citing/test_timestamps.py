"""When the authority is called, what is made of its answer, and what a page may claim. No site is built here."""

import base64
import threading
from datetime import timedelta

import pytest
from rfc3161_client import HashAlgorithm, TimestampRequestBuilder

from litmus_pipeline.collecting.collector import RunOptions, collect, collecting
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.kinds.pagekit.amendments import config_history
from litmus_pipeline.lab import timestamping
from litmus_pipeline.publishing.announcements import unlogged_announcements
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Timestamped
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying.timestamps import check_tokens
from tests.citing.authority import Authority
from tests.support import labs


@pytest.fixture
def authority(tmp_path_factory):
    with Authority(tmp_path_factory.mktemp("authority")).serving() as serving:
        yield serving


def write_lab(root, url, plan="We expect YES."):
    settings = {"routes": {"sim": {"api": "simulated"}}, "models": {"m": {"route": "sim"}}, "timestamps": url}
    study = {"kind": "ledger", "models": ["m"], "questions": [{"id": "q", "text": "Is it?"}], "plan": "plan.md"}
    return labs.make_lab(root, settings, {"daily": study}, {"studies/daily/plan.md": plan})


def log_settings(root):
    with collecting(lab := load_lab(root), RunOptions()):
        return lab


def tokens(root):
    return list(Archive.of_lab(root).log.events(Timestamped))


def dated(root):
    return config_history(Archive.of_lab(root), "daily").dated


def test_a_plan_is_dated_once_and_only_its_head_is_sent(tmp_path, authority):
    for _ in range(2):
        log_settings(write_lab(tmp_path, authority.url))
    collect(load_lab(tmp_path))
    [token], [request] = tokens(tmp_path), authority.requests
    assert bytes.fromhex(token.head) in request
    assert len(request) < 80
    (authority.folder / "token.tsr").write_bytes(base64.b64decode(token.token))
    assert b"OK" in authority.openssl(f"ts -verify -digest {token.head} -in token.tsr -CAfile root.pem")
    assert dated(tmp_path).token.authority == "CN=Notary"


def test_without_the_setting_nothing_is_dated(tmp_path):
    collect(load_lab(write_lab(tmp_path, None)))
    assert (tokens(tmp_path), dated(tmp_path)) == ([], None)


@pytest.mark.parametrize("fault", ["down", "slow", "junk", "refused", "another head", "replayed"])
def test_a_failing_authority_loses_no_day_and_a_later_token_makes_no_claim(tmp_path, authority, monkeypatch, fault):
    def signed(data):
        request = TimestampRequestBuilder().data(data).hash_algorithm(HashAlgorithm.SHA256).build()
        return 200, authority.sign(request.as_bytes())

    over, working = threading.Event(), authority.answer
    monkeypatch.setattr(timestamping, "WAIT_S", 0.05 if fault == "slow" else 10)
    authority.answer = {
        "down": lambda _: (503, b""),
        "slow": lambda _: (over.wait(), (503, b""))[1],
        "junk": lambda _: (200, b"<html>"),
        "refused": lambda _: (200, authority.sign(b"junk")),
        "another head": lambda _: signed(b"other"),
        "replayed": lambda _: signed((tmp_path / "data/raw/log.jsonl").read_bytes().splitlines()[-1]),
    }[fault]
    report = collect(lab := load_lab(write_lab(tmp_path, authority.url)))
    over.set()
    assert (report.replies, report.unsent, tokens(tmp_path)) == (3, 0, [])
    authority.answer = working
    monkeypatch.undo()
    timestamping.timestamp_head(lab)
    assert (len(tokens(tmp_path)), dated(tmp_path)) == (1, None)


def test_a_plan_that_missed_its_token_gets_one_before_the_first_ask(tmp_path, authority):
    working, authority.answer = authority.answer, lambda _: (503, b"")
    for _ in range(2):
        log_settings(write_lab(tmp_path, authority.url))
    assert (len(authority.requests), dated(tmp_path)) == (1, None)
    authority.answer = working
    collect(load_lab(tmp_path))
    assert dated(tmp_path)


def test_a_token_that_is_later_than_the_first_ask_by_its_own_time_makes_no_claim(tmp_path, authority):
    collect(load_lab(write_lab(tmp_path, authority.url), lambda: utc_now() - timedelta(hours=1)))
    assert (len(tokens(tmp_path)), dated(tmp_path)) == (1, None)


def test_an_amendment_after_the_first_ask_is_not_the_dated_plan(tmp_path, authority):
    collect(load_lab(write_lab(tmp_path, authority.url)))
    history = config_history(log_settings(write_lab(tmp_path, authority.url, "We expected NO.")).archive, "daily")
    assert (len(tokens(tmp_path)), len(history.versions)) == (2, 2)
    assert history.dated.version == history.versions[0]


def test_a_real_token_verifies_and_a_forged_one_does_not(tmp_path, tmp_path_factory, authority):
    log = log_settings(write_lab(tmp_path, authority.url)).archive.log
    assert "all 1 are signed under the roots" in next(check_tokens(log, [authority.roots]))
    assert next(check_tokens(log, [])).startswith("Not checked")
    with pytest.raises(BadInput, match="no certificate"):
        next(check_tokens(log, [tmp_path / "litmus.yaml"]))
    with pytest.raises(CheckFailed, match="do not vouch"):  # the same names, under other keys
        next(check_tokens(log, [Authority(tmp_path_factory.mktemp("impostor")).roots]))

    [real] = tokens(tmp_path)
    data, day = base64.b64decode(real.token), f"{dated(tmp_path).token.at:%Y%m%d%H%M%S}Z".encode()
    redated = base64.b64encode(data.replace(day, f"{utc_now() + timedelta(days=1):%Y%m%d%H%M%S}Z".encode())).decode()
    for forged, fault in (
        (Timestamped(head=real.head, token=redated), "do not vouch"),
        (Timestamped(head=log.heads[0], token=real.token), "another fingerprint"),
        (Timestamped(head="0" * 64, token=real.token), "never had"),
    ):
        log.entries[-1] = type(last := log.entries[-1])(last.format, last.previous, last.at, forged)
        with pytest.raises(CheckFailed, match=fault):
            next(check_tokens(log, [authority.roots]))


def test_check_says_when_a_plan_would_be_asked_unpublished(tmp_path):
    assert "plan of daily has not been published" in labs.litmus(write_lab(tmp_path, None), "check").output
    archive = log_settings(tmp_path).archive
    archive.append(*unlogged_announcements(archive, ["daily"]))
    assert "plan of daily" not in labs.litmus(tmp_path, "check").output
    assert "plan of daily has changed" in labs.litmus(write_lab(tmp_path, None, "We expect NO."), "check").output
    collect(load_lab(tmp_path))
    assert "plan of daily" not in labs.litmus(tmp_path, "check").output
