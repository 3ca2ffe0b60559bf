import json
import re
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from litmus_pipeline import __version__
from litmus_pipeline.common.files import sha256
from tests.support.labs import content
from tests.verify.forging import entries, head, rechain, relist, replace, without_run, write

pytestmark = pytest.mark.xdist_group("verify")

RUN = "daily-2026-01-03-1"


def segment(site, run=RUN):
    (path,) = (site / "raw/runs" / run).glob("*-0001.jsonl.gz")
    return path


def fails(result, *phrases):
    assert result.exit_code == 1, result.output
    assert "Verified" not in result.output
    for phrase in phrases:
        assert phrase in result.output


def test_a_copy_verifies_alone_with_its_checkout_and_domain(site, verify):
    (site / ".git").mkdir()
    (site / ".git/HEAD").write_text("ref")
    (site / "CNAME").write_text("example.org")
    result = verify(site)
    assert result.exit_code == 0, result.output
    assert head(site) in result.output
    assert "42 records in 21 runs" in result.output
    assert "the 1 that stand" in result.output


@pytest.mark.parametrize("relisted", [False, True])
def test_a_byte_of_a_raw_file(site, verify, relisted):
    replace(segment(site), "YES", "YEZ")
    if relisted:
        relist(site)
    fails(verify(site), f"raw/runs/{RUN}/{segment(site).name}: this file has changed")


def test_a_raw_file_with_its_logged_fingerprint(site, verify):
    before = sha256(content(segment(site)))
    replace(segment(site), "YES", "YEZ")
    replace(site / "raw/log.jsonl", f'{before}","rules', f'{sha256(content(segment(site)))}","rules')
    relist(site)
    line = next(n for n, e in enumerate(entries(site), 1) if "rules" in e["what"] and RUN in e["what"]["file"])
    fails(verify(site), f"log.jsonl:{line + 1}: the chain breaks")


def test_a_raw_file_with_the_whole_chain_forged(site, verify):
    replace(segment(site), "YES", "YEZ")
    rechain(site)
    origin = f"raw/runs/{RUN}/{segment(site).name}:1"
    fails(verify(site), "data/daily/answers.csv, row 5, column answer", "'YES'", "'OTHER'", origin)


def test_a_consistent_forgery_is_caught_only_by_a_kept_head_or_the_originals(site, verify, ledger_lab):
    kept = head(site)
    replace(segment(site, "daily-2026-01-21-1"), '"seconds":0.39', '"seconds":0.390')
    rechain(site)
    assert verify(site).exit_code == 0
    fails(verify(site, "--since", kept), f"no entry has the head {kept}")
    fails(verify(site, "--originals", "--lab", ledger_lab), "this entry is not the one in")


@pytest.mark.parametrize("relisted", [False, True])
@pytest.mark.parametrize(
    ("file", "old", "new"), [("totals.csv", "tea,old,tape,20", "tea,old,tape,21"), ("totals.json", ":20,", ":21,")]
)
def test_a_byte_of_a_table(site, verify, file, old, new, relisted):
    replace(site / "data/daily" / file, old, new)
    if relisted:
        relist(site)
    result = verify(site)
    fails(result, "the site has '21', but the raw files give '20'", "Every other table and page agrees")
    assert re.search(rf"data/daily/{file}, row \d, column \w+", result.output)


def test_a_cell_of_a_parquet_file(site, verify):
    table = pq.read_table(path := site / "data/daily/totals.parquet")
    rows = table.to_pylist()
    rows[2]["yes"] += 1
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    relist(site, libraries={"duckdb": "1.0"})
    fails(verify(site), "data/daily/totals.parquet, row 3, column yes")


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_any_byte_of_a_table(site, verify, suffix):
    path = site / f"data/daily/shifts.{suffix}"
    data = path.read_bytes()
    for at in [*range(0, len(data), len(data) // 6), len(data) - 1]:
        path.write_bytes(data[:at] + bytes([data[at] ^ 0x81 >> at % 2]) + data[at + 1 :])
        relist(site)
        fails(verify(site), f"data/daily/shifts.{suffix}")


def test_a_table_without_its_last_row(site, verify):
    lines = (path := site / "data/daily/totals.csv").read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:-1]))
    relist(site)
    fails(verify(site), f"totals.csv, row {len(lines) - 1}: the table ends before this row")


@pytest.mark.parametrize("page", ["index.html", "feed.xml"])
def test_a_number_on_a_page(site, verify, page):
    line = (site / page).read_text().partition("10 YES")[0].count("\n") + 1
    replace(site / page, "10 YES", "19 YES")
    relist(site)
    fails(verify(site), f"{page}:{line}: the site has", "19 YES", "10 YES")


def test_a_number_in_a_finding_changed_in_the_log_and_on_the_pages(site, verify):
    for name in ("raw/log.jsonl", "index.html", "findings.html", "feed.xml"):
        replace(site / name, "10 YES", "19 YES")
    rechain(site)
    fails(verify(site), "feed.xml:", "19 YES")


def test_a_finding_taken_out_of_the_log(site, verify):
    rechain(site, [entry for entry in entries(site) if entry["what"]["event"] != "finding"])
    fails(verify(site), "old shifted towards NO", "the log does not report it")


def test_an_invented_finding(site, verify):
    log = entries(site)
    rechain(site, [*log, log[-1] | {"what": log[-1]["what"] | {"key": "other", "title": "Tea turned"}}])
    fails(verify(site), "Tea turned", "do not bear that out")


def test_a_run_whose_files_were_removed(site, verify):
    shutil.rmtree(site / "raw/runs" / RUN)
    relist(site)
    fails(verify(site), f"raw/runs/{RUN}/", "missing")


def test_a_run_removed_with_the_whole_chain_forged(site, verify):
    rechain(site, without_run(site, RUN))
    fails(verify(site), "data/daily/answers.csv, row 5, column run", RUN)


def test_a_record_removed_with_the_whole_chain_forged(site, verify):
    write(segment(site), content(segment(site)).splitlines(keepends=True)[0])
    rechain(site)
    fails(verify(site), f"{segment(site).name}: this file has 1 records, but the log says 2")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"outcome"', '"outcomb"', ":1: this is not a record"),
        ('"api":"recorded"', '"api":"os"', ":1: this Litmus knows no API 'os'"),
        ('"attempts"', '"attempta"', ":1: this call is settled, but has no attempt"),
        ('"format":3', '"format":9', ":1: format 9 is newer"),
    ],
)
def test_a_forged_record_that_no_lab_writes(site, verify, old, new, fault):
    replace(segment(site), old, new)
    rechain(site)
    fails(verify(site), segment(site).name + fault)


@pytest.mark.parametrize(
    ("event", "changes", "fault"),
    [
        ("planned", {"file": "../../outside.jsonl"}, "is not a path inside the site"),
        ("redacted", {"file": "/outside.jsonl"}, "is not a path inside the site"),
        ("configured", {"study": "../up"}, "cannot name a study"),
        ("opened", {"id": "../daily-2026-01-01-1"}, "cannot name a run"),
        ("opened", {"id": "daily-2026-01-01-2"}, "a run was removed, repeated or redated"),
        ("opened", {"day": "2025-01-01"}, "a run was removed, repeated or redated"),
        ("opened", {"config": "../../outside"}, "a configuration that was not logged"),
        ("sealed", {"run": "other"}, "was never opened"),
    ],
)
def test_a_forged_entry_that_no_lab_writes(site, verify, event, changes, fault):
    log = entries(site)
    line, entry = next((n, entry) for n, entry in enumerate(log, 1) if entry["what"]["event"] == event)
    entry["what"] |= changes
    rechain(site, log)
    fails(verify(site), f"raw/log.jsonl:{line}: ", fault)


def test_entries_added_to_hide_a_study_or_swap_a_copy(site, verify):
    log = entries(site)
    rechain(site, [*log, log[-1] | {"what": {"event": "unlisted", "study": "daily"}}])
    fails(verify(site), f"log.jsonl:{len(log) + 1}: study 'daily' has runs")
    rechain(site, [*log, next(entry for entry in log if entry["what"]["event"] == "redacted")])
    fails(verify(site), "redacted anew without a reason")


def test_the_last_line_of_the_log(site, verify):
    lines = (path := site / "raw/log.jsonl").read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:-1]))
    fails(verify(site), f"log.jsonl:{len(lines) - 1}: the log ends here")
    path.write_bytes(b"".join(lines) + b'{"form')
    fails(verify(site), f"log.jsonl:{len(lines) + 1}: this line is cut short")


@pytest.mark.parametrize("name", ["extra.html", "raw/extra.jsonl", "data/daily/extra.csv", "studies/CNAME"])
def test_an_added_file(site, verify, name):
    (site / name).write_text("99%")
    fails(verify(site), f"{name}: ")
    relist(site)
    fails(verify(site), f"{name}: ")


@pytest.mark.parametrize("name", ["models.html", "data/daily/runs.json", "raw/log.jsonl", "manifest.json"])
def test_a_missing_file(site, verify, name):
    (site / name).unlink()
    fails(verify(site), f"{name}: ", "missing")


def test_a_link_is_not_followed(site, verify, tmp_path):
    (site / "raw/runs").rename(tmp_path / "outside")
    (site / "raw/runs").symlink_to(tmp_path / "outside")
    fails(verify(site), "raw/runs: this is a link")


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"index.html": "0" * 64}, "index.html: its SHA-256 is"),
        ({"ghost.html": "0" * 64}, "ghost.html: manifest.json lists this file, but it is missing"),
        ({"../outside": "0" * 64}, "'../outside' is not a path inside the site"),
        ({"index.html": 7}, "not a site's manifest"),
    ],
)
def test_a_changed_manifest(site, verify, files, fault):
    relist(site, files=json.loads((site / "manifest.json").read_bytes())["files"] | files)
    fails(verify(site), fault)


def test_another_version_is_named_and_excuses_nothing(site, verify):
    for page in site.rglob("*.html"):
        page.write_bytes(page.read_bytes().replace(f"Litmus {__version__}".encode(), b"Litmus 0.0.1"))
    relist(site, litmus="0.0.1")
    result = verify(site)
    assert result.exit_code == 0, result.output
    assert f"built by Litmus 0.0.1, and this is Litmus {__version__}" in result.output
    replace(site / "index.html", "10 YES", "19 YES")
    fails(verify(site), "index.html: its SHA-256 is")
    relist(site)
    result = verify(site)
    assert (result.exit_code, "Verified" in result.output) == (3, False)
    assert "Litmus 0.0.1 recomputes" in result.output
    assert re.search(r"First: index.html:\d+: .*19 YES", result.output)


def test_parquet_bytes_may_differ_only_under_another_duckdb(site, verify):
    pq.write_table(pq.read_table(path := site / "data/daily/totals.parquet"), path)
    relist(site)
    fails(verify(site), "totals.parquet: its rows are right")
    relist(site, libraries={"duckdb": "1.0"})
    result = verify(site)
    assert (result.exit_code, "their rows were compared" in result.output) == (0, True)


def test_bad_input(site, verify):
    for arguments, message in [
        ([site / "nowhere"], "is not a folder"),
        ([site / "data"], "has no manifest.json"),
        ([site, "--since", "abc123"], "needs a whole head"),
        ([site, "--originals"], "has no litmus.yaml"),
    ]:
        result = verify(*arguments)
        assert (result.exit_code, message in result.output) == (2, True), result.output
