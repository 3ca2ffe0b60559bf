import resource
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.record.log import GENESIS, Log


def drop(run):
    return Dropped(run=run, reason="naïve")


def runs(log):
    return [event.run for event in log.events(Dropped)]


@pytest.fixture
def path(tmp_path):
    Log(tmp_path / "log.jsonl").append(drop("a"), drop("b"), drop("c"))
    return tmp_path / "log.jsonl"


def test_each_line_names_the_one_before(path):
    digests = [sha256(line) for line in path.read_bytes().splitlines()]
    log = Log(path)
    assert [entry.previous for entry in log.entries] == [GENESIS, *digests[:-1]]
    assert (runs(log), log.head) == (["a", "b", "c"], digests[-1])


def test_writers_at_work_together_make_one_chain(tmp_path):
    def write(name):
        log = Log(tmp_path / "log.jsonl")
        for number in range(10):
            log.append(drop(f"{name}{number}"))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "abc"))
    assert sorted(runs(Log(tmp_path / "log.jsonl"))) == [f"{name}{number}" for name in "abc" for number in range(10)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda a, b, c: [a.replace(b'"a"', b'"z"'), b, c], ":2: the chain breaks"),
        (lambda a, b, c: [a, c], ":2: the chain breaks"),
        (lambda a, b, c: [b, c], ":1: the chain breaks"),
        (lambda a, b, c: [a, c, b], ":2: the chain breaks"),
        (lambda a, b, c: [a, b"<<<<<<< HEAD\n", b, c], ":2: this is not a log entry"),
        (lambda a, b, c: [a, b"\xff\xfe\n", c], ":2: this is not a log entry"),
        (lambda a, b, c: [a, b, c.replace(b'"format":3', b'"format":4')], ":3: format 4 is newer"),
    ],
)
def test_a_changed_log_is_refused_with_its_line(path, change, message):
    path.write_bytes(b"".join(change(*path.read_bytes().splitlines(keepends=True))))
    with pytest.raises(CheckFailed, match=message):
        Log(path)


def test_a_last_line_torn_anywhere_is_set_aside(path):
    *whole, last = path.read_bytes().splitlines(keepends=True)
    for cut in range(1, len(last) - 1):
        path.write_bytes(b"".join(whole) + last[:cut])
        log = Log(path)
        assert runs(log) == ["a", "b"]
        log.append(drop("d"))
        assert runs(Log(path)) == ["a", "b", "d"]
        assert path.with_suffix(".torn").read_bytes().endswith(last[:cut] + b"\n")


def test_a_last_line_that_lacks_only_its_line_break_counts(path):
    path.write_bytes(path.read_bytes().rstrip())
    reader = Log(path)
    assert runs(reader) == ["a", "b", "c"]
    Log(path).append(drop("d"))
    reader.refresh()
    assert runs(reader) == runs(Log(path)) == ["a", "b", "c", "d"]


def test_events_that_do_not_all_fit_on_the_disk_leave_no_trace(path):
    before, log = path.read_bytes(), Log(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) * 3 // 2, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            log.append(drop("d"), drop("e"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    log.append(drop("f"))
    assert runs(Log(path)) == ["a", "b", "c", "f"]


@pytest.mark.parametrize(
    ("stated", "days"),
    [
        ([1, 1, 2, 5], [1, 1, 2, 5]),
        ([1, 366, 366, 366, 2], [1, 2, 2, 2, 2]),  # the clock was a year fast
        ([1, 366, 1, 2], [1, 1, 1, 2]),
        ([1, 2, -365, -365, -365], [1, 2, 2, 2, 2]),  # or a year slow
        ([1, 2, 3, -365, 4], [1, 2, 3, 4, 4]),
        ([], []),
    ],
)
def test_a_wrong_clock_moves_no_other_entry_to_another_day(tmp_path, stated, days):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    times = (start + timedelta(days=day) for day in stated)
    log = Log(tmp_path / "log.jsonl", lambda: next(times))
    log.append(*(drop("a") for _ in stated))
    assert [(day - start.date()).days for day in log.days()] == days
