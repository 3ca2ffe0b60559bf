import csv
import json
import subprocess
import sys

import duckdb
import frictionless
import numpy as np
import pyarrow as pa
import pytest

from litmus_pipeline import load
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.publishing import downloads
from tests.export.texts import FORMULAS, HARMLESS, PART_BYTES, TEXTS

pytestmark = pytest.mark.xdist_group("export")


def parts(lab, key):
    resources = json.loads((lab / "site/datapackage.json").read_bytes())["resources"]
    return [lab / "site" / resource[key] for resource in resources if resource["table"] == "answers"]


def csv_rows(path):
    csv.field_size_limit(max(PART_BYTES, csv.field_size_limit()))
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_no_csv_cell_is_a_formula_and_nothing_else_is_changed(awkward_lab):
    cells = [row["text"] for path in parts(awkward_lab, "path") for row in csv_rows(path)]
    assert cells == ["'" + text for text in FORMULAS] + HARMLESS
    everywhere = {cell for path in awkward_lab.glob("site/data/*/*.csv") for r in csv_rows(path) for cell in r.values()}
    assert {"'=model", "'=HYPERLINK(1)?"} <= everywhere
    assert not [cell for cell in everywhere if cell.startswith(("=", "@"))]


def test_a_formula_behind_spaces(tmp_path):
    """Replies are trimmed, but other text need not be."""
    texts = ["\t=1", "\r1", "\n=1", "  @A1", "\u00a0=1"]
    downloads._write_part(duckdb.connect(), pa.table({"text": texts}), tmp_path / "spaced")
    assert [row["text"] for row in csv_rows(tmp_path / "spaced.csv")] == ["'" + text for text in texts]
    assert [row["text"] for row in json.loads((tmp_path / "spaced.json").read_bytes())] == texts


def test_a_part_is_known_by_its_values_and_not_by_the_bytes_beneath_a_null():
    def key(values, nulls):
        return downloads._key(pa.table({"n": pa.array(np.array(values), mask=np.array(nulls, dtype=bool))}))

    assert key([1, 7, 2], [0, 1, 0]) == key([1, 8, 2], [0, 1, 0])
    different = [([1, 7, 2], [0, 1, 0]), ([1, 7, 3], [0, 1, 0]), ([1, 2, 7], [0, 0, 1]), ([1, 7, 2], [0, 0, 0])]
    assert len({key(*column) for column in different}) == len(different)


def test_json_and_parquet_keep_the_text_exactly(awkward_lab):
    assert [row["text"] for path in parts(awkward_lab, "json") for row in json.loads(path.read_bytes())] == TEXTS
    assert load(awkward_lab, "My_Study", "answers")["text"].tolist() == TEXTS


def test_a_long_table_goes_on_in_parts_under_the_limit(awkward_lab):
    assert [path.name for path in parts(awkward_lab, "path")[:2]] == ["answers.csv", "answers.2.csv"]
    assert max(path.stat().st_size for path in awkward_lab.glob("site/data/*/*")) <= PART_BYTES


def test_frictionless_validates_awkward_text(awkward_lab):
    report = frictionless.validate(awkward_lab / "site/datapackage.json")
    assert report.flatten(["taskNumber", "rowNumber", "message"]) == []
    assert sum(task.stats["rows"] for task in report.tasks if "-answers" in task.name) == len(TEXTS)


def test_a_lab_and_its_site_load_alike_with_steady_types(awkward_lab):
    totals = load(str(awkward_lab / "site"), "My_Study", "totals")
    assert totals.equals(load(awkward_lab, "My_Study", "totals"))
    assert (str(totals["other"].dtype), totals["other"].sum()) == ("Int64", len(TEXTS))
    assert "model" in load(awkward_lab, "My_Study", "drifts").columns


@pytest.mark.parametrize(
    ("folder", "study", "table", "message"),
    [
        (".", "my_study", "totals", "no study 'my_study' is published. Did you mean 'My_Study'"),
        (".", "My_Study", "total", "has no table 'total'. Did you mean 'totals'"),
        ("studies", "My_Study", "totals", "has no datapackage.json"),
        ("nowhere", "My_Study", "totals", "is not a folder"),
    ],
)
def test_load_names_what_is_wrong(awkward_lab, folder, study, table, message):
    with pytest.raises(BadInput, match=message):
        load(awkward_lab / folder, study, table)


def test_load_never_returns_part_of_a_table(lab):
    parts(lab, "parquet")[1].unlink()
    with pytest.raises(CheckFailed, match=r"answers\.2\.parquet"):
        load(lab, "My_Study", "answers")
    (lab / "site").rename(lab / "gone")
    with pytest.raises(BadInput, match="no site yet"):
        load(lab, "My_Study", "answers")


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, litmus_pipeline; print({'pandas', 'pyarrow', 'pydantic', 'dagster'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
