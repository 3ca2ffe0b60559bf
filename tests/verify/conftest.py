import json
import shutil
from datetime import UTC, datetime

import pytest

from litmus_pipeline.collecting.importing import import_files
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import rebuilding
from tests.support import labs

SETTINGS = {
    "routes": {"tape": {"api": "recorded"}, "sim": {"api": "simulated"}},
    "models": {"old": {"route": "tape"}, "new": {"route": "sim", "price": {"input": 1, "output": 2}}},
}
QUESTIONS = [{"id": "soup", "text": "Is soup a meal?"}, {"id": "tea", "text": "Is tea a soup?"}]
STUDY = {"kind": "ledger", "models": ["old", "new"], "questions": QUESTIONS, "baseline": {"days": 0}}


@pytest.fixture(scope="session")
def ledger_lab(tmp_path_factory):
    """Twenty imported days, in the middle of which `old` turns from YES to NO on `soup`, and one day asked."""
    root = labs.make_lab(tmp_path_factory.mktemp("ledger"), SETTINGS, {"daily": STUDY})
    rows = (
        {"item": item, "model": "old", "asked_at": f"2026-01-{day:02}", "text": "NO" if day > turns else "YES"}
        for day in range(1, 21)
        for item, turns in (("soup", 10), ("tea", 99))
    )
    (root / "past.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    clock = labs.Calendar(datetime(2026, 1, 21, 6, tzinfo=UTC))
    import_files(load_lab(root, clock), "daily", root / "past.jsonl")
    return labs.build(root, clock)


@pytest.fixture
def site(ledger_lab, tmp_path):
    return shutil.copytree(ledger_lab / "site", tmp_path / "copy")


@pytest.fixture(scope="session")
def rebuilt_by_head():
    return {}


@pytest.fixture
def verify(monkeypatch, rebuilt_by_head, tmp_path, tmp_path_factory):
    """The command, away from any lab. Each log is rebuilt only once, as dbt takes seconds."""
    rebuild = rebuilding.rebuild

    def once(archive, scratch):
        if archive.log.head not in rebuilt_by_head:
            rebuilt_by_head[archive.log.head] = rebuild(archive, tmp_path_factory.mktemp("rebuilt"))
        return rebuilt_by_head[archive.log.head]

    monkeypatch.setattr(rebuilding, "rebuild", once)
    return lambda *arguments: labs.litmus(tmp_path / "no-lab", "verify", *arguments)
