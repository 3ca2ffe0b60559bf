"""Damage at any stage stops the build, and leaves the last site as it was."""

import shutil

import pytest

from litmus_pipeline.calls import store
from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.publishing import steps
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.warehouse import building, database, marts
from tests.support.labs import litmus, small_ledger, table
from tests.support.provider import Provider

pytestmark = [pytest.mark.xdist_group("corruption"), pytest.mark.slow]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    with Provider() as provider:
        root = small_ledger(tmp_path_factory.mktemp("sound"), provider.url, 2, 3)
        assert litmus(root, "run").exit_code == 0
    return root


@pytest.fixture
def root(published, tmp_path):
    return shutil.copytree(published, tmp_path / "lab")


def site_of(root):
    return {name: (root / "site" / name).read_bytes() for name in files_below(root / "site")}


def edit(root, pattern, old, new):
    path = next(path for path in sorted(root.glob(pattern)) if old in path.read_bytes())
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    return path


def stops(root, *words, options=()):
    before = site_of(root)
    result = litmus(root, "publish", *options)
    assert result.exit_code == 1
    assert all(word in result.output for word in words), result.output
    assert site_of(root) == before


@pytest.mark.parametrize(
    ("pattern", "old", "new"),
    [
        ("data/raw/runs/*/*.jsonl", b'\\"YES\\"', b'\\"NO!\\"'),
        ("data/raw/runs/*/plan-*.jsonl", b"q0", b"q9"),
        ("data/raw/log.jsonl", b'"records":6', b'"records":5'),
        ("data/redacted/runs/*/*.jsonl", b'\\"YES\\"', b'\\"NO!\\"'),
        ("data/cache/runs/*/calls.parquet", b"PAR1", b"PAR2"),
    ],
    ids=["original", "plan", "log", "redacted", "parsed"],
)
def test_an_edited_file_is_named(root, pattern, old, new):
    stops(root, edit(root, pattern, old, new).name)


def test_a_parser_that_loses_a_reply_is_caught(root, monkeypatch):
    read_calls = store.read_calls
    monkeypatch.setattr(store, "read_calls", lambda *arguments: read_calls(*arguments)[1:])
    shutil.rmtree(root / "data" / "cache" / "runs")
    stops(root, "replies + errors + unsent should be 6, but is 5")


def test_a_wrong_total_is_caught(root, monkeypatch):
    build_models = building.build_models

    def miscounting(store, *arguments):
        results = build_models(store, *arguments)
        with database.connect(store.cache.folder) as connection:
            connection.execute("update ledger_totals set yes = yes + 1 where item = 'q1' and model = 'm0'")
        return results

    monkeypatch.setattr(building, "build_models", miscounting)
    stops(root, "daily/totals", "q1", "column yes: the cell should be 1, but is 2", options=["--full"])


def test_a_failed_dbt_test_stops_the_site_though_the_models_were_built_before(root):
    names = (node["name"] for node in marts.manifest()["nodes"].values())
    [grain] = (name for name in names if name.startswith("grain_answers"))
    with collecting(lab := load_lab(root), RunOptions()):
        building.require_built(store := steps.store_of(lab))
        with database.connect(lab.cache) as connection:
            connection.execute("create table twice as from answers union all (from answers order by call limit 1)")
            connection.execute("create or replace view answers as from twice")
        with pytest.raises(CheckFailed, match=r"grain_answers.*Got 1 result"):
            marts.require_passed(building.build_named(store, [grain]))
        with pytest.raises(CheckFailed, match="must be brought up to date"):
            building.require_built(store)


def test_a_full_publish_mends_all_that_can_be_rebuilt(root):
    totals = table(root, "daily", "totals")
    edit(root, "data/redacted/runs/*/*.jsonl", b'\\"YES\\"', b'\\"NO!\\"')
    edit(root, "data/cache/runs/*/calls.parquet", b"PAR1", b"PAR2")
    assert litmus(root, "publish", "--full").exit_code == 0
    assert table(root, "daily", "totals") == totals
