"""What one more day costs a site: in bytes, in files rewritten and in work."""

import gzip
import json
import shutil
from types import SimpleNamespace

import pytest

from litmus_pipeline import load
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.publishing import downloads, manifest, raw_files, table_files
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.record import packing
from litmus_pipeline.studies.loading import load_lab
from tests.support import labs
from tests.support.provider import Provider
from tests.verify.forging import head, relist, replace

pytestmark = [pytest.mark.xdist_group("growth"), pytest.mark.slow]

ASKS_A_DAY = 1000


def state(site):
    return {name: ((site / name).read_bytes(), (site / name).stat().st_mtime_ns) for name in files_below(site)}


@pytest.fixture(scope="module", autouse=True)
def low_limits():
    """So that a small lab has its `answers`, its records and its log in parts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(downloads, "WHOLE_ROWS", ASKS_A_DAY)
        patch.setattr(packing, "PIECE_BYTES", 400_000)
        patch.setattr(raw_files, "LOG_PART_BYTES", 1500)
        yield


@pytest.fixture(scope="module")
def grown(tmp_path_factory, low_limits):
    """A ledger's site after two days and after the third, with the work that the third publish did."""
    clock, work = labs.Calendar(), []

    def spy(patch, module, name, place):
        real = getattr(module, name)
        patch.setattr(module, name, lambda *given: work.append(given[place]) or real(*given))

    with Provider() as provider, pytest.MonkeyPatch.context() as patch:
        root = labs.small_ledger(tmp_path_factory.mktemp("grown"), provider.url, 10, 100, archive_after=1000)
        collect(load_lab(root, clock))
        clock.advance()
        before, kept = state(labs.build(root, clock) / "site"), head(root / "site")
        clock.advance()
        spy(patch, raw_files, "pack", 0)
        spy(patch, table_files, "write_part", 4)
        spy(patch, manifest, "fingerprint_of", 1)
        after = state(labs.build(root, clock) / "site")
    return SimpleNamespace(root=root, clock=clock, before=before, after=after, work=work, kept=kept)


def test_one_more_one_word_call_adds_at_most_250_bytes(grown):
    before, after = (sum(len(data) for data, _ in each.values()) for each in (grown.before, grown.after))
    assert 0 < (after - before) / ASKS_A_DAY <= 250


def test_a_file_whose_content_stays_keeps_its_time(grown):
    same = [name for name, (data, _) in grown.before.items() if grown.after.get(name, [None])[0] == data]
    assert {"static/plotly.min.js", "raw/log.0001.jsonl", ".nojekyll"} <= set(same)
    assert [name for name in same if grown.after[name] != grown.before[name]] == []


def test_earlier_days_are_not_rewritten_packed_or_hashed_again(grown):
    old = [name for name in grown.before if name.startswith(("raw/runs/", "data/daily/answers/"))]
    assert {"data/daily/answers/parquet/2026-03-03.001.parquet"} <= set(old)
    assert [name for name in old if grown.after[name] != grown.before[name]] == []
    assert "2026-03-04.001" in grown.work
    assert [each for each in grown.work if "2026-03-02" in each or "2026-03-03" in each] == []


def test_the_parts_hold_every_call_and_name_its_record(grown):
    answers = load(grown.root, "daily", "answers")
    assert len(answers) == answers["call"].nunique() == 3 * ASKS_A_DAY
    last, raw = answers.iloc[-1], grown.root / "site/raw"
    pieces = [raw / f"{last.file}.gz", *sorted(raw.glob(f"{last.file}.*.gz"))]
    assert len(pieces) > 1
    lines = gzip.decompress(b"".join(piece.read_bytes() for piece in pieces)).splitlines()  # as `zcat` joins them
    assert json.loads(lines[last.line - 1])["slot"].items() >= {"item": last["item"], "model": last.model}.items()


def test_a_site_in_parts_verifies_whatever_compressed_it_and_an_edit_is_caught(grown, tmp_path):
    site = shutil.copytree(grown.root / "site", tmp_path / "site")
    for path in site.rglob("*.gz"):
        path.write_bytes(gzip.compress(labs.content(path), compresslevel=1))
    result = labs.litmus(tmp_path, "verify", site, "--since", grown.kept, "--originals", "--lab", grown.root)
    assert result.exit_code == 0, result.output
    replace(piece := next(site.glob("raw/runs/*/*.2.gz")), "YES", "YEZ")
    relist(site)
    result = labs.litmus(tmp_path, "verify", site)
    assert (result.exit_code, f"{piece.name.removesuffix('.2.gz')}.gz: this file has changed" in result.output) == (
        1,
        True,
    )


def test_a_part_that_was_edited_or_whose_run_was_dropped_is_made_again(grown, tmp_path):
    root = shutil.copytree(grown.root, tmp_path / "lab")
    edited = [
        next(root.glob(f"site/{pattern}")) for pattern in ("data/*/answers/csv/*03-02*", "raw/runs/*/*1.jsonl.gz")
    ]
    for path in edited:
        replace(path, "YES", "YEZ")
    assert labs.litmus(root, "drop", "daily-2026-03-03-1", "--reason", "a test").exit_code == 0
    labs.build(root, grown.clock, ask=False)
    assert [b"YEZ" in labs.content(path) for path in edited] == [False, False]
    assert {str(day) for day in load(root, "daily", "answers")["day"]} == {"2026-03-02", "2026-03-04"}
