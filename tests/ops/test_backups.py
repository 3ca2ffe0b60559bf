import io
import shutil
import tarfile

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.ops.world import ledger, segment_of
from tests.support.labs import Calendar, build, litmus


@pytest.fixture
def root(tmp_path, provider, webhook):
    root = ledger(tmp_path / "lab", provider, webhook)
    collect(load_lab(root))
    return root


@pytest.fixture
def backup(root, tmp_path):
    assert litmus(root, "backup", tmp_path / "lab.tar.gz").exit_code == 0
    return tmp_path / "lab.tar.gz"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_restored_lab_publishes_the_same_data_and_repeats_no_call(tmp_path, provider):
    root, clock = ledger(tmp_path / "lab", provider), Calendar()
    collect(load_lab(root, clock))
    clock.advance()
    build(root, clock)
    published = contents(root / "site" / "data"), contents(root / "site" / "raw")
    assert litmus(root, "backup", tmp_path / "lab.tar.gz").exit_code == 0
    shutil.rmtree(root)

    result = litmus(tmp_path, "restore", tmp_path / "lab.tar.gz", new := tmp_path / "elsewhere")
    build(new, clock)

    assert "Restored 2 runs" in result.output
    assert (contents(new / "site" / "data"), contents(new / "site" / "raw")) == published
    assert len(provider.requests) == 8


def test_a_backup_is_private_and_holds_no_key_cache_or_earlier_backup(root):
    for name in ("first.tar.gz", "second.tar.gz"):
        litmus(root, "backup", root / name)
    with tarfile.open(root / "second.tar.gz") as file:
        names = file.getnames()
    assert {"litmus.yaml", "studies/daily/questions.csv", "data/raw/log.jsonl"} <= set(names)
    assert not [name for name in names if name.startswith((".env", ".backup", "data/cache", "first"))]
    assert (root / "second.tar.gz").stat().st_mode & 0o077 == 0


def test_a_damaged_lab_does_not_replace_a_good_backup(root, backup):
    good = backup.read_bytes()
    segment_of(root).write_text("{}\n")
    result = litmus(root, "backup", backup)
    assert (result.exit_code, backup.read_bytes()) == (1, good)
    assert "has changed since it was logged" in result.output


def test_restoring_into_a_lab_mends_it_and_keeps_later_runs(root, backup):
    segment, whole = segment_of(root), segment_of(root).read_bytes()
    collect(load_lab(root), again=True)
    segment.write_text("{}\n")
    result = litmus(root, "restore", backup, root)
    assert (result.exit_code, segment.read_bytes()) == (0, whole)
    assert len(load_lab(root).archive.runs) == 2


def test_mending_names_a_file_that_the_backup_lacks(root, backup):
    collect(load_lab(root), again=True)
    later = next((root / "data/raw/runs").glob("*-2/*-0001.jsonl"))
    later.unlink()
    result = litmus(root, "restore", backup, root)
    assert result.exit_code == 1
    assert f"{later.name} is damaged, and not in this backup" in result.output


def _rewritten(data, change=lambda name, text: text, added=None):
    with tarfile.open(fileobj=io.BytesIO(data)) as old, tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as new:
        for member in old:
            new.addfile(member, io.BytesIO(change(member.name, old.extractfile(member).read())))
        if added:
            new.addfile(added)
    return out.getvalue()


def _changed(part, old, new):
    return lambda data: _rewritten(data, lambda name, text: text.replace(old, new) if part in name else text)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[: len(data) // 2], "cannot be read"),
        (lambda data: data[:-6] + b"\0" * 6, "cannot be read"),
        (lambda data: b"not a backup", "cannot be read"),
        (_changed("/runs/", b"YES", b"NO!"), "-0001.jsonl is damaged in this backup"),
        (_changed("log.jsonl", b"daily", b"dailz"), "the log in this backup is damaged"),
        (lambda data: _rewritten(data, added=tarfile.TarInfo("../beside")), "outside the destination"),
    ],
)
def test_a_bad_backup_restores_nothing(backup, tmp_path, spoil, message):
    backup.write_bytes(spoil(backup.read_bytes()))
    result = litmus(tmp_path, "restore", backup, tmp_path / "new")
    assert result.exit_code == 2
    assert message in result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lab", "lab.tar.gz"]


def test_a_link_in_a_backup_is_not_restored(backup, tmp_path):
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, "litmus.yaml"
    backup.write_bytes(_rewritten(backup.read_bytes(), added=link))
    assert litmus(tmp_path, "restore", backup, tmp_path / "new").exit_code == 0
    assert not (tmp_path / "new" / "link").is_symlink()


def test_a_folder_with_other_files_is_refused(backup, tmp_path):
    result = litmus(tmp_path, "restore", backup, tmp_path)
    assert result.exit_code == 2
    assert "neither a lab nor an empty folder" in result.output
