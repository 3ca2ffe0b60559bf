"""`litmus verify` on zips that are no releases."""

import gzip
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from litmus_pipeline.verifying import unzipping
from tests.support.labs import litmus


@pytest.mark.parametrize(
    ("members", "method", "fault"),
    [
        ({"../outside.txt": b"x"}, ZIP_DEFLATED, "not a path inside"),
        ({"raw\\..\\..\\outside.txt": b"x"}, ZIP_DEFLATED, "not a path inside"),
        ({"data": b"x", "data/a.csv": b"x"}, ZIP_DEFLATED, "two members"),
        ({"a.csv": bytes(5_000_000)}, ZIP_DEFLATED, "would unpack to"),
        ({"raw/a.jsonl.gz": gzip.compress(bytes(200_000))}, ZIP_DEFLATED, "unpacks to over"),
        ({"a.csv": b"x"}, ZIP_BZIP2, "a method that no release uses"),
    ],
    ids=["parent", "backslashes", "twice", "large", "large within", "bzip2"],
)
def test_a_member_stays_inside_and_within_bounds(tmp_path, monkeypatch, members, method, fault):
    monkeypatch.setattr(unzipping, "MOST_BYTES", 100_000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with ZipFile(path := tmp_path / "given.zip", "w", method) as zipped:
        for name, data in ({"manifest.json": b"{}"} | members).items():
            zipped.writestr(name, data)
    result = litmus(tmp_path, "verify", path)
    assert (result.exit_code, fault in result.output) == (1, True), result.output
    assert list(tmp_path.iterdir()) == [path]


def test_another_kind_of_file_is_bad_input(tmp_path):
    (tmp_path / "text.zip").write_text("Not found")
    ZipFile(tmp_path / "empty.zip", "w").close()
    for name, fault in (("text.zip", "not a whole zip"), ("empty.zip", "not a release")):
        result = litmus(tmp_path, "verify", tmp_path / name)
        assert (result.exit_code, fault in result.output) == (2, True)
