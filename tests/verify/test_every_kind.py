import json
import os
import shutil
import subprocess
import sys

import frictionless
import pytest

import litmus_pipeline
from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds import KIND_NAMES
from litmus_pipeline.scaffold.starter import start_lab
from tests.support import labs
from tests.verify.forging import head

pytestmark = [pytest.mark.xdist_group("every-kind"), pytest.mark.slow]


def contents(folder):
    return {str(path.relative_to(folder)): sha256(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    """The five examples, published on two days. The first day's head comes with them."""
    root, clock = tmp_path_factory.mktemp("kinds"), labs.Calendar()
    start_lab(root, KIND_NAMES)
    first = head(labs.build(root, clock) / "site")
    clock.advance()
    return labs.build(root, clock), first, clock


def test_a_stranger_recomputes_every_kind_and_nothing_is_written(two_days, tmp_path):
    root, first, _ = two_days
    site = shutil.copytree(root / "site", tmp_path / "a [copy] é")
    before = contents(site)
    # Another process, in another time zone and with another order of sets.
    elsewhere = {"TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    command = [sys.executable, "-c", "from litmus_pipeline.cli import main; main()", "verify", site, "--since", first]
    result = subprocess.run(command, env=os.environ | elsewhere, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    assert f"Tables: all {sum(name.endswith('.parquet') for name in before)} " in result.stdout
    assert "with 2 runs. Nothing published was changed or removed." in result.stdout
    assert "the verdicts of code were recounted, but cannot be rerun" in result.stdout
    assert contents(site) == before


def test_an_incremental_publish_equals_a_full_one(two_days):
    root, _, clock = two_days
    incremental = contents(root / "site")
    assert contents(labs.build(root, clock, ask=False, full=True) / "site") == incremental


def test_frictionless_validates_every_table(two_days):
    report = frictionless.validate(two_days[0] / "site/datapackage.json")
    assert report.flatten(["taskNumber", "rowNumber", "message"]) == []
    assert report.valid
    assert len(report.tasks) == len(list(two_days[0].glob("site/data/*/*.csv")))


def test_every_table_loads_with_the_rows_of_its_json(two_days):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    paths = list(two_days[0].glob("site/data/*/*.json"))
    assert {path.parent.name for path in paths} == set(KIND_NAMES)
    for path in paths:
        rows = json.loads(path.read_bytes(), parse_constant=refuse)
        frame = litmus_pipeline.load(two_days[0], path.parent.name, path.stem)
        assert len(frame) == len(rows)
        for name in frame.select_dtypes(["number", "boolean", "str"]):
            cells = frame[name].astype(object).where(frame[name].notna(), None)
            assert cells.tolist() == [row[name] for row in rows], (path, name)
