"""The commands that need no pipeline."""

import json
import shutil
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import COMMAND, litmus, small_ledger


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    root = tmp_path_factory.mktemp("examples")
    assert litmus(root, "init", root, *(f"--kind={kind}" for kind in KIND_NAMES)).exit_code == 0
    return root


def test_check_forecasts_every_call_that_the_examples_then_make(examples):
    forecasts = json.loads(litmus(examples, "check", "--json").stdout)["studies"]
    assert not (examples / "data" / "raw" / "log.jsonl").exists()
    collect(load_lab(examples))
    runs = json.loads(litmus(examples, "status", "--json").stdout)["runs"]
    expected = {each["study"]: each["asks"] + each["follow_ups"] for each in forecasts}
    expected["code"] *= 2  # each solution is also executed
    assert {run["study"]: run["replies"] for run in runs} == expected
    assert all(run["simulated"] and run["spent_usd"] == 0 for run in runs)
    assert "would make 0 calls" in litmus(examples, "check").output


@pytest.mark.parametrize(
    ("command", "spared"),
    [("--help", {"numpy", "pydantic"}), ("check", set()), ("status", set()), ("run --help", {"aiohttp", "duckdb"})],
)
def test_light_commands_never_import_the_heavy_libraries(examples, command, spared):
    arguments = [*command.split(), "--lab", examples] if command != "--help" else [command]
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dagster", "dbt", "great_expectations", *spared}


def test_status_lists_the_latest_runs_and_says_how_many_there_are(tmp_path, provider, monkeypatch):
    monkeypatch.setattr("litmus_pipeline.cli.status.LATEST", 1)
    root = small_ledger(tmp_path, provider.url, 1, 1)
    for days_ago in (1, 0):
        collect(load_lab(root, lambda days_ago=days_ago: utc_now() - timedelta(days_ago)))
    older, newer = load_lab(root).archive.runs
    shown = litmus(root, "status").output
    assert (older in shown, newer in shown, "the latest 1 of 2 runs" in shown) == (False, True, True)
    assert older in litmus(root, "status", "--all").output
    assert [run["run"] for run in json.loads(litmus(root, "status", "--json").stdout)["runs"]] == [older, newer]


def test_check_keeps_what_it_parses_but_never_waits_for_a_busy_lab(tmp_path, provider):
    def is_parsed():
        return StudyHistory(lab, run.study).store.is_parsed(run)

    collect(lab := load_lab(root := small_ledger(tmp_path, provider.url, 1, 1)))
    (run,) = lab.archive.runs.values()
    StudyHistory(lab, run.study, caches=True).prepare([run])
    shutil.rmtree(lab.cache)
    with lab.locked():
        busy = subprocess.run([*COMMAND, "check", "--lab", root], capture_output=True, text=True, timeout=120)
    assert not is_parsed()
    assert litmus(root, "check").stdout == busy.stdout
    assert is_parsed()


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "litmus.yaml").write_text("title: Mine\n")
    assert litmus(tmp_path, "init", tmp_path).exit_code == 0
    assert (tmp_path / "litmus.yaml").read_text() == "title: Mine\n"
    again = litmus(tmp_path, "init", tmp_path)
    assert (again.exit_code, "already there" in again.output) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["init", "elsewhere", "--kind", "legder"], "ledger"),
        (["run", "dialy"], "daily"),
        (["run", "--max-usd", "inf"], "an amount"),
        (["serve"], "no site yet"),
        (["pubish"], "publish"),
    ],
)
def test_a_slip_exits_2_with_its_fix(tmp_path, provider, arguments, words):
    result = litmus(small_ledger(tmp_path, provider.url, 1, 1), *arguments)
    assert (result.exit_code, words in result.output, provider.requests) == (2, True, []), result.output


def test_the_demo_leaves_another_lab_alone(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 1)
    before = (root / "litmus.yaml").read_text()
    assert litmus(root, "demo", root, "--offline").exit_code == 2
    assert (root / "litmus.yaml").read_text() == before


def test_serve_shows_the_site_and_nothing_else_of_the_lab(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 1)
    (root / "site").mkdir()
    (root / "site" / "index.html").write_text("the front page")
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", "--lab", root], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            assert httpx.get(address, trust_env=False).text == "the front page"
            assert httpx.get(f"{address}litmus.yaml", trust_env=False).status_code == 404
        finally:
            server.terminate()


def test_a_prompt_with_a_local_path_is_masked_and_still_counts_as_unchanged(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 1, prompt=f"It is {{date}}. Ignore {tmp_path}/notes. Say YES or NO.")
    collect(load_lab(root))
    assert not any(str(tmp_path) in path.read_text() for path in root.glob("data/raw/config/*"))
    assert litmus(root, "check").exit_code == 0
    small_ledger(tmp_path, provider.url, 1, 1, prompt="It is {date}. Say YES or NO.")
    assert "the prompt has changed" in litmus(root, "check").output
