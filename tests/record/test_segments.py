import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline.record import segments
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.segments import SegmentWriter, recover, unsealed
from litmus_pipeline.record.types import FORMAT, Attempt, Record, Slot

RUN = "study-2030-01-01-1"


def record(item, outcome="reply", body="naïve\n\u2028"):
    slot = Slot("study", RUN, "answer", str(item), "alpha", "main")
    return Record(format=FORMAT, slot=slot, api="openai", model_id="a", outcome=outcome, attempts=[Attempt(body=body)])


def sealed(lab):
    archive = Archive.of_lab(lab)
    return [each for segment in archive.segments[RUN] for each in archive.originals(segment)]


def died(folder, work):
    """A lab as a kill would leave it after `work(writer)`: a copy has the files, but not the writer's lock."""
    with SegmentWriter(Archive.of_lab(folder / "alive"), RUN) as writer:
        work(writer)
        return shutil.copytree(folder / "alive", folder / "dead")


def three_sent_two_answered(writer):
    for item in range(3):
        writer.note(record(item, "unsent"))
    writer.write(record(0))
    writer.write(record(1))


def test_segments_rotate_and_are_sealed_with_their_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_BYTES", 500)
    archive, written = Archive.of_lab(tmp_path), [record(0), record(1, "error"), record(2, "unsent"), record(3)]
    with SegmentWriter(archive, RUN) as writer:
        for each in written:
            writer.write(each)
    assert sealed(tmp_path) == written
    assert [(each.records, each.settled) for each in archive.segments[RUN]] == [(3, 2), (1, 1)]
    assert not list((archive.root / "journals").iterdir())


def test_a_writer_with_nothing_to_write_leaves_nothing(tmp_path):
    with SegmentWriter(Archive.of_lab(tmp_path), RUN) as writer:
        writer.sync()
    assert not list(tmp_path.iterdir())


def test_a_live_writer_is_left_alone_but_can_be_read(tmp_path):
    with SegmentWriter(Archive.of_lab(tmp_path), RUN) as writer:
        three_sent_two_answered(writer)
        recover(Archive.of_lab(tmp_path))
        assert sealed(tmp_path) == []
        assert list(unsealed(Archive.of_lab(tmp_path), RUN)) == [record(0), record(1)]
    assert list(unsealed(Archive.of_lab(tmp_path), RUN)) == []


@pytest.mark.parametrize("ending", [b"", b"\0" * 64, b"\0" * 64 + b"\n"], ids=["cut", "zeros", "zeros and a break"])
@pytest.mark.parametrize("cut", [1, 2, 14, 100])
def test_a_torn_last_line_is_set_aside_and_its_slot_is_unsent(tmp_path, cut, ending):
    lab = died(tmp_path, three_sent_two_answered)
    (path,) = lab.rglob("*-0001.jsonl")
    torn = path.read_bytes()[:-cut] + ending
    path.write_bytes(torn)
    recover(Archive.of_lab(lab))
    assert sealed(lab) == [record(0), record(1, "unsent"), record(2, "unsent")]
    assert path.read_bytes() + path.with_suffix(".torn").read_bytes() == torn


def test_a_torn_note_was_never_sent(tmp_path):
    lab = died(tmp_path, three_sent_two_answered)
    (journal,) = lab.rglob("*.journal")
    journal.write_bytes(journal.read_bytes()[:-30])
    recover(Archive.of_lab(lab))
    assert sealed(lab) == [record(0), record(1)]


def test_a_file_that_no_journal_speaks_for_is_not_adopted(tmp_path):
    archive = Archive.of_lab(tmp_path)
    events = segments.store(archive, RUN, [record(0)])
    recover(archive)
    assert sealed(tmp_path) == []
    archive.append(*events)
    assert sealed(tmp_path) == [record(0)]


def test_recovery_can_itself_be_killed_at_every_step(tmp_path, monkeypatch):
    dead = died(tmp_path, three_sent_two_answered)
    (path,) = dead.rglob("*-0001.jsonl")
    path.write_bytes(path.read_bytes() + b'{"format":1,"slo')
    for steps in count():
        lab, left = shutil.copytree(dead, tmp_path / str(steps)), iter(range(steps))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", lambda descriptor, left=left: next(left, None) is None and exit_at_once())
            try:
                recover(Archive.of_lab(lab))
                break
            except SystemExit:
                pass
        recover(Archive.of_lab(lab))
        assert sealed(lab) == [record(0), record(1), record(2, "unsent")]
    assert steps >= 6


def exit_at_once():
    raise SystemExit


def test_a_sync_reaches_the_journal_the_segment_and_their_folders(tmp_path, monkeypatch):
    synced = set()
    with SegmentWriter(archive := Archive.of_lab(tmp_path), RUN) as writer:
        three_sent_two_answered(writer)
        monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
        writer.sync()
        assert synced == {path.stat().st_ino for path in (archive.root, *archive.root.rglob("*"))}


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans(), st.text(max_size=8)), min_size=1, max_size=20))
def test_after_a_kill_each_slot_has_its_record_or_else_its_last_note(steps):
    notes, written = {}, {}

    def work(writer):
        for item, answered, body in steps:
            if item not in written:
                kept = written if answered else notes
                kept[item] = record(item, "reply" if answered else "unsent", body)
                (writer.write if answered else writer.note)(kept[item])

    with tempfile.TemporaryDirectory() as folder:
        lab = died(Path(folder), work)
        recover(Archive.of_lab(lab))
        recover(Archive.of_lab(lab))
        assert sorted(sealed(lab), key=lambda each: each.slot) == [
            each for _, each in sorted((notes | written).items())
        ]
