import csv
import io
import json
import subprocess
import sys
from datetime import date

import duckdb
import frictionless
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litmus_pipeline import load
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.publishing import table_files
from litmus_pipeline.publishing.periods import LEAST_ROWS, Period, spans
from tests.export.texts import FORMULAS, HARMLESS, PART_BYTES, TEXTS
from tests.support.labs import content

pytestmark = pytest.mark.xdist_group("export")


def parts(lab, key):
    resources = json.loads((lab / "site/datapackage.json").read_bytes())["resources"]
    return [lab / "site" / resource[key] for resource in resources if resource["table"] == "answers"]


def csv_rows(path):
    csv.field_size_limit(max(PART_BYTES, csv.field_size_limit()))
    return list(csv.DictReader(io.StringIO(content(path).decode(), newline="")))


def test_no_csv_cell_is_a_formula_and_nothing_else_is_changed(awkward_lab):
    cells = [row["text"] for path in parts(awkward_lab, "path") for row in csv_rows(path)]
    assert cells == ["'" + text for text in FORMULAS] + HARMLESS
    everywhere = {cell for path in awkward_lab.glob("site/data/*/*.csv") for r in csv_rows(path) for cell in r.values()}
    assert {"'=model", "'=HYPERLINK(1)?"} <= everywhere
    assert not [cell for cell in everywhere if cell.startswith(("=", "@"))]


def whole(folder, texts):
    return table_files.write_whole_table(duckdb.connect(), pa.table({"text": texts}), folder, "t")


def test_a_formula_behind_spaces(tmp_path):
    """Replies are trimmed, but other text need not be."""
    whole(tmp_path, texts := ["\t=1", "\r1", "\n=1", "  @A1", "\u00a0=1"])
    assert [row["text"] for row in csv_rows(tmp_path / "t.csv")] == ["'" + text for text in texts]


@pytest.mark.parametrize(("texts", "name"), [(TEXTS, "t.json"), (TEXTS * 2, "t.json.gz")], ids=["short", "long"])
def test_json_keeps_the_text_exactly_and_is_compressed_over_a_megabyte(tmp_path, texts, name):
    assert whole(tmp_path, texts) == sorted(path.name for path in tmp_path.iterdir()) == ["t.csv", name, "t.parquet"]
    assert [row["text"] for row in json.loads(content(tmp_path / name))] == texts


def test_a_table_too_long_for_one_file_comes_in_parts_under_the_limit(awkward_lab):
    files = parts(awkward_lab, "path")
    assert [path.name for path in files[:2]] == ["2026-01-01.001.csv.gz", "2026-01-01.002.csv.gz"]
    assert max(len(content(path)) for path in files) <= PART_BYTES
    assert not list(awkward_lab.glob("site/data/*/answers.*"))


def test_parts_are_read_in_one_line_with_their_text_exact(awkward_lab):
    folder = awkward_lab / "site/data/My_Study/answers"
    assert load(awkward_lab, "My_Study", "answers")["text"].tolist() == TEXTS
    assert pd.read_parquet(folder / "parquet")["text"].tolist() == TEXTS
    assert duckdb.sql(f"select text from '{folder}/parquet/*.parquet'").fetchall() == [(text,) for text in TEXTS]
    page = (awkward_lab / "site" / links.data("My_Study").lstrip("/")).read_text()
    assert all(f"/answers/csv/{path.name}" in page for path in parts(awkward_lab, "path"))


@given(st.lists(st.integers(1, 1500), min_size=2, max_size=20))
def test_a_new_day_changes_no_part_but_the_last(sizes):
    days = [Period(date(2026, 1, day), rows, str(day)) for day, rows in enumerate(sizes, start=1)]
    before, after = list(spans(days[:-1], "day")), list(spans(days, "day"))
    assert after[: len(before) - 1] == before[:-1]
    assert [key for span in after for key in span.keys] == [day.key for day in days]
    assert len(after) <= sum(sizes) // LEAST_ROWS + 1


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
    with pytest.raises(CheckFailed, match=r"2026-01-01\.002\.parquet"):
        load(lab, "My_Study", "answers")
    (lab / "site").rename(lab / "gone")
    with pytest.raises(BadInput, match="no site yet"):
        load(lab, "My_Study", "answers")


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, litmus_pipeline; print({'pandas', 'pyarrow', 'pydantic', 'dagster'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
