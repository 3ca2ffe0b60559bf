"""A daily build works only on what has changed. It must equal a build from nothing."""

import json
import random
import shutil
from datetime import UTC, datetime

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import Calendar, build, content, litmus, small_ledger
from tests.support.provider import Response, completion

pytestmark = pytest.mark.slow


def contents(root):
    return {name: content(root / "site" / name) for name in files_below(root / "site")}


def test_it_equals_a_full_build_across_months_versions_drops_imports_and_renames(tmp_path, provider):
    chance, clock = random.Random(1), Calendar(datetime(2026, 1, 20, 6, tzinfo=UTC))

    def respond(request):
        reply = chance.choices(["YES", "NO", "Perhaps."], [8, 3, 1])[0]
        return Response(200, completion(reply, model=f"{request['model']}-{clock().month > 2}"))

    def go_on(days):
        for _ in range(days):
            clock.advance(days=6)
            collect(load_lab(root, clock))
        build(root, clock, ask=False)

    def differences(name):
        full = shutil.copytree(root, tmp_path / name)
        assert litmus(full, "publish", "--full").exit_code == 0
        daily, afresh = contents(root), contents(full)
        return sorted(name for name in daily.keys() | afresh.keys() if daily.get(name) != afresh.get(name))

    provider.respond = respond
    root = small_ledger(tmp_path / "lab", provider.url, 2, 6, archive_after=2)
    for days in (1, 3, 1, 5, 4):
        go_on(days)
    assert differences("grown") == []

    assert litmus(root, "drop", "daily-2026-02-01-1", "--reason", "A slip.").exit_code == 0
    go_on(0)
    past = {"item": "q0", "model": "m0", "text": "NO", "asked_at": "2026-01-31"}
    (tmp_path / "past.jsonl").write_text(json.dumps(past))
    assert litmus(root, "import", "daily", tmp_path / "past.jsonl").exit_code == 0
    go_on(1)
    settings = root / "litmus.yaml"
    settings.write_text(settings.read_text().replace("desk", "counter"))
    go_on(1)
    assert differences("changed") == []
