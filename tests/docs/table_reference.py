"""docs/tables.md, from the dbt project's descriptions."""

from litmus_pipeline.kinds import BUILT_IN
from litmus_pipeline.warehouse.tables import published_tables

OPENING = """\
# Tables

<!-- `make docs` writes this page from the dbt project. -->

A study's tables are at `site/data/STUDY/TABLE.csv`, `.json` and `.parquet`. Its data page and `datapackage.json`
describe every column, and [Data formats](data.md#tables) describes the files.
"""


def section(title, tables):
    rows = (f"| `{table.name}` | {' '.join(table.description.split())} |" for table in tables)
    return "\n".join([f"## {title}", "", "| table | holds |", "|---|---|", *rows, ""])


def page():
    tables = {kind: published_tables(kind, True).values() for kind in BUILT_IN}
    shared = [table for table in tables[BUILT_IN[0]] if table.model == table.name]
    own = (section(kind, [table for table in tables[kind] if table.model != table.name]) for kind in BUILT_IN)
    return "\n".join([OPENING, section("Every study", shared), *own])
