"""Damage at any stage stops the build, and leaves the last site as it was."""

import shutil

import pytest

from litmus_pipeline.collecting.collector import Order, collecting
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.lab import store
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.publishing import steps
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.warehouse import building, database, graph, marts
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


def stops(root, *words):
    before = site_of(root)
    result = litmus(root, "publish")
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
    run_compiled = building.run_compiled

    def miscounting(cache, *arguments):
        results = run_compiled(cache, *arguments)
        with database.connect(cache) as connection:
            connection.execute("update ledger_totals set yes = yes + 1 where item = 'q1' and model = 'm0'")
        return results

    monkeypatch.setattr(building, "run_compiled", miscounting)
    stops(root, "daily/totals", "q1", "yes should be 1, but is 2")


def test_the_site_reconciles_for_itself_when_the_checks_are_bypassed(root):
    lab = open_lab(root)
    with database.connect(lab.cache) as connection:
        connection.execute("delete from ledger_totals where item = 'q0'")
    with collecting(lab, Order()), pytest.raises(CheckFailed, match="daily/totals"):
        steps.publish(lab, steps.store_of(lab))


def test_tables_that_are_older_than_the_facts_are_built_again_before_they_are_published(root):
    [run] = table(root, "daily", "runs")
    assert litmus(root, "drop", run["run"], "--reason", "The wrong key.").exit_code == 0
    with collecting(lab := open_lab(root), Order()):
        building.load(store := steps.store_of(lab))
        steps.publish(lab, store)
    assert table(root, "daily", "answers") == []


@pytest.mark.parametrize("by_dbt", [False, True])
def test_a_failed_dbt_test_stops_the_site_though_the_models_were_built_before(root, by_dbt):
    [grain] = (node.name for node in graph.nodes().values() if node.name.startswith("grain_answers"))
    with collecting(lab := open_lab(root), Order()):
        store = steps.store_of(lab)
        assert building.is_built(store)
        with database.connect(lab.cache) as connection:
            connection.execute("create table twice as from answers union all (from answers limit 1)")
            connection.execute("create or replace view answers as from twice")
        with pytest.raises(CheckFailed, match=r"grain_answers.*Got 1 result"):
            marts.require_passed(building.build_nodes(store, [grain], is_all=False, by_dbt=by_dbt))
        assert not building.is_built(store)


def test_a_full_publish_mends_all_that_can_be_rebuilt(root):
    totals = table(root, "daily", "totals")
    edit(root, "data/redacted/runs/*/*.jsonl", b'\\"YES\\"', b'\\"NO!\\"')
    edit(root, "data/cache/runs/*/calls.parquet", b"PAR1", b"PAR2")
    assert litmus(root, "publish", "--full").exit_code == 0
    assert table(root, "daily", "totals") == totals
