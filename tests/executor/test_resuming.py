"""Whole labs, and real processes that are killed, interrupted or started twice."""

import errno
import json
import os
import signal
import subprocess
import threading
from collections import Counter

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.collecting.executor import Executor
from litmus_pipeline.record.appending import AppendFile
from litmus_pipeline.studies.loading import load_lab
from tests.executor.world import COLLECT, PRICE, Gate, asks, failure, lab_at, outcomes, question, records, run, until

QUESTIONS = [f"Question {number}?" for number in range(30)]


@pytest.fixture
def write_lab(tmp_path, provider):
    def write(questions=QUESTIONS, concurrency=4, studies=None, **settings):
        settings["routes"] = {"main": {"api": "openai", "base_url": provider.url, "concurrency": concurrency}}
        settings["models"] = {name: {"route": "main", "price": PRICE, "max_tokens": 100} for name in ("alpha", "judge")}
        (tmp_path / "litmus.yaml").write_text(json.dumps(settings))
        for name, study in (studies or {"daily": {"kind": "ledger", "baseline": {"days": 0}}}).items():
            (folder := tmp_path / "studies" / name).mkdir(parents=True, exist_ok=True)
            (folder / "study.yaml").write_text(json.dumps({"models": ["alpha"], "questions": "questions.csv", **study}))
            rows = (f"q{number},{text}\n" for number, text in enumerate(questions))
            (folder / "questions.csv").write_text("id,text\n" + "".join(rows))
        return tmp_path

    return write


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*limits):
        environment = os.environ | {"LITMUS_LAB": str(tmp_path)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([*COLLECT, *limits], env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def report_of(process):
    printed, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return json.loads(printed)


def sent(provider):
    return Counter(map(question, provider.requests))


def test_a_cap_stops_a_run_and_bounds_each_command_and_a_later_run_finishes(write_lab, provider):
    questions = [f"Question {number}?" for number in range(250)]
    root = write_lab(questions, concurrency=64)
    assert collect(load_lab(root), max_usd=0.10).budget_reached
    assert 80 <= (first := len(provider.requests)) <= 100
    assert collect(load_lab(root), max_usd=0.05).requests == 49
    assert collect(load_lab(root)).requests == 201 - first
    assert sent(provider) == Counter(questions)
    assert len(load_lab(root).archive.runs) == 1


def test_the_daily_cap_holds_across_studies_judges_and_resumes(write_lab, provider):
    provider.respond = lambda request: '{"kind": true}' if request["model"] == "judge" else "YES"
    rubric = {"kind": "rubric", "repeats": 1, "judges": ["judge"], "min_votes": 1}
    rubric |= {"fields": {"kind": {"type": "yes_no"}}, "checks": [{"field": "kind", "points": {"yes": 1, "no": 0}}]}
    studies = {"counted": {"kind": "counts", "repeats": 1}, "judged": rubric}

    def models_asked(usd):
        collect(load_lab(write_lab(studies=studies, max_usd_per_day=usd)))
        return Counter(request["model"] for request in provider.requests)

    assert models_asked(0.04) == {"alpha": 39}
    assert models_asked(0.04) == {"alpha": 39}
    assert models_asked(0.07) == {"alpha": 60, "judge": 9}
    assert models_asked(0.07) == {"alpha": 60, "judge": 9}
    assert models_asked(None) == {"alpha": 60, "judge": 30}


def test_a_finished_ledger_run_is_not_asked_again_errors_included(write_lab, provider):
    provider.respond = lambda request: failure(500) if question(request) == QUESTIONS[0] else "YES"
    root = write_lab()
    assert collect(load_lab(root)).errors == 1
    report = collect(load_lab(root))
    assert (report.requests, report.unsent, report.stops) == (0, 0, [])


def test_a_prompt_that_always_fails_is_an_error_in_later_runs_too_and_then_no_longer_due(write_lab, provider):
    provider.respond = lambda request: failure(500) if question(request) == QUESTIONS[-1] else "YES"
    root = write_lab(studies={"counted": {"kind": "counts", "repeats": 1}})
    reports = [collect(load_lab(root)) for _ in range(4)]
    assert [(report.errors, report.unsent, report.stops) for report in reports] == [(1, 0, [])] * 3 + [(0, 0, [])]


def test_asks_that_a_bad_key_left_unsent_are_finished_once_it_is_mended(write_lab, provider):
    provider.respond = lambda request: failure(401)
    root = write_lab()
    assert collect(load_lab(root)).unsent == 30
    provider.respond = lambda request: "YES"
    assert collect(load_lab(root)).replies == 30
    assert not any(record.resent for record in records(load_lab(root)))


def test_after_a_kill_only_the_asks_in_flight_are_sent_again_and_their_reservations_stay(write_lab, provider, start):
    provider.respond = gate = Gate(passes=10)
    root = write_lab(max_usd_per_day=0.025)
    process = start()
    gate.holding(4)
    process.kill()
    process.wait()
    gate.open()
    # Ten replies and four reservations come to $0.018. Six more calls fit under the cap.
    assert collect(load_lab(root)).requests == 6
    lab = load_lab(write_lab())
    assert collect(lab).requests == 14
    in_flight = sorted(map(question, gate.held))
    assert sent(provider) == Counter(QUESTIONS + in_flight)
    assert outcomes(lab) == {"reply": 30, "unsent": 4}
    assert sorted(question(record.request) for record in records(lab) if record.resent) == in_flight
    lost = [record for record in records(lab) if record.outcome == "unsent"]
    assert [(record.attempts[-1].fault, record.held_usd) for record in lost] == [("lost", 0.002)] * 4


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_lets_the_calls_in_flight_finish(write_lab, provider, start, stop):
    provider.respond = gate = Gate(passes=10)
    root = write_lab()
    process = start()
    gate.holding(4)
    process.send_signal(stop)
    assert "Stopping once the calls in flight have finished" in process.stderr.readline()
    gate.open()
    report = report_of(process)
    assert (report["replies"], report["unsent"], report["interrupted"]) == (14, 16, True)
    collect(load_lab(root))
    assert sent(provider) == Counter(QUESTIONS)


def test_a_second_ctrl_c_abandons_them_on_the_record(tmp_path, provider):
    provider.respond = gate = Gate(passes=2)
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 3}, model={"price": PRICE})

    def press(report):
        if len(gate.held) == 3 and report.requests == 2:
            signal.raise_signal(signal.SIGINT)

    with Executor(lab, watcher=press) as executor:
        before = signal.signal(signal.SIGINT, dagsters := lambda *details: pytest.fail("the step's handler was called"))
        executor.run(asks(10, max_tokens=100))
        assert signal.signal(signal.SIGINT, before) is dagsters
    gate.open()
    assert (executor.report.unsent, executor.report.unknown_costs, len(provider.requests)) == (8, 3, 5)
    assert [(record.attempts[-1].fault, record.held_usd) for record in records(lab)][2:] == [("lost", 0.002)] * 3


def test_two_runs_at_once_never_ask_the_same_slot(write_lab, provider, start):
    provider.respond = gate = Gate(passes=10)
    root = write_lab()
    first = start()
    gate.holding(4)
    second = start()
    assert "Another Litmus process is at work" in second.stderr.readline()
    gate.open()
    assert (report_of(first)["replies"], report_of(second)["requests"]) == (30, 0)
    assert (sent(provider), outcomes(load_lab(root))) == (Counter(QUESTIONS), {"reply": 30})


def test_a_file_that_cannot_grow_stops_the_asking_and_nothing_is_paid_for_twice(write_lab, provider, start):
    questions = [f"Question {number} {'x' * 2000}?" for number in range(60)]
    provider.respond = lambda request: "y" * 5000
    root = write_lab(questions)
    report = report_of(start(f"RLIMIT_FSIZE={140_000}"))
    assert 0 < report["replies"] == len(provider.requests) < 60
    assert "could not be written: File too large. Make room on the disk" in report["stops"][0]
    collect(load_lab(root))
    assert (sent(provider), outcomes(load_lab(root))) == (Counter(questions), {"reply": 60})


@pytest.mark.parametrize("writes", range(20, 26))
def test_on_a_full_disk_the_calls_in_flight_go_into_the_spare_room(tmp_path, provider, monkeypatch, writes):
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 4}, model={"price": PRICE})
    append, left = AppendFile.append, iter(range(writes))

    def append_while_there_is_room(file, data):
        if next(left, None) is None and (lab.cache / "spare-room").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        append(file, data)

    monkeypatch.setattr(AppendFile, "append", append_while_there_is_room)
    report = run(lab, asks(50, max_tokens=100))
    assert 4 <= len(provider.requests) < 20
    assert outcomes(lab) == {"reply": len(provider.requests)}
    assert "No space left on device" in report.stops[0]


def test_replies_that_no_room_can_be_made_for_are_owned_up_to_and_marked_as_resent(write_lab, provider, monkeypatch):
    full = threading.Event()
    all_sent = threading.Barrier(4, action=full.set)
    provider.respond = lambda request: "YES" if full.is_set() else str(all_sent.wait(60))
    root, append = write_lab(), AppendFile.append

    def append_until_full(file, data):
        if full.is_set():
            raise OSError(errno.ENOSPC, "No space left on device")
        append(file, data)

    with monkeypatch.context() as patch:
        patch.setattr(AppendFile, "append", append_until_full)
        report = collect(load_lab(root))
    assert (report.requests, report.replies, report.unsent) == (4, 0, 30)
    assert "no room for 4 of the calls in flight" in report.notes[0]
    assert collect(load_lab(root)).replies == 30
    assert sum(record.resent for record in records(load_lab(root))) == 4


def test_a_low_limit_on_open_files_is_not_blamed_on_the_provider(write_lab, provider, start):
    everyone = threading.Barrier(100)
    provider.respond = lambda request: str(everyone.wait(60))
    write_lab([f"Question {number}?" for number in range(100)], concurrency=100)
    report = report_of(start("RLIMIT_NOFILE=64"))
    assert (report["replies"], report["requests"]) == (100, 100)


def test_records_are_synced_while_calls_are_still_in_flight(tmp_path, provider, monkeypatch):
    provider.respond = gate = Gate(passes=3)
    synced, fsync = {}, os.fsync

    def measuring(descriptor):
        synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size
        fsync(descriptor)

    def is_durable():
        files = [path.stat() for name in ("*.jsonl", "*.journal") for path in (tmp_path / "data/raw").rglob(name)]
        return len(files) == 2 and all(synced.get(file.st_ino) == file.st_size for file in files)

    monkeypatch.setattr(os, "fsync", measuring)
    lab = lab_at(tmp_path, provider.url, route={"concurrency": 1})
    (asking := threading.Thread(target=run, args=(lab, asks(4)))).start()
    gate.holding(1)
    until(is_durable)
    gate.open()
    asking.join()
    assert outcomes(lab) == {"reply": 4}
