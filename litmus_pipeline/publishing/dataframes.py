"""Published tables as DataFrames: one whole, or the result of a query over all of them."""

from collections import defaultdict
from os import PathLike
from pathlib import Path

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.publishing.manifest import site_in, stays_inside

PACKAGE = "datapackage.json"

# Or a column's type would depend on whether any of its cells is empty.
_NULLABLE = {pa.int32(): pd.Int64Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


class _Part(msgspec.Struct):
    study: str
    table: str
    parquet: str


class _Package(msgspec.Struct):
    resources: list[_Part]


def read_table(lab_or_site: str | PathLike[str], study: str, table: str) -> pd.DataFrame:
    site = site_in(Path(lab_or_site).expanduser())
    parts = _parts(site)
    if study not in (studies := {part.study for part in parts}):
        raise BadInput(f"no study {study!r} is published. {choices(study, studies)}", Where(site))
    if table not in (tables := {part.table for part in parts if part.study == study}):
        raise BadInput(f"study {study!r} has no table {table!r}. {choices(table, tables)}", Where(site))
    own = (part for part in parts if (part.study, part.table) == (study, table))
    return _frame(pa.concat_tables(_read(site, part.parquet) for part in own))


def query_tables(lab: Path, query: str) -> pd.DataFrame:
    """The query sees the site's tables and nothing else: no other file, and none of the caller's variables."""
    import duckdb

    site, by_table = site_in(lab), defaultdict[str, list[_Part]](list)
    for part in _parts(site):
        by_table[part.table].append(part)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("set TimeZone = 'UTC'; set enable_external_access = false")
        for table, parts in by_table.items():
            connection.register(table, _dataset(site, parts))
        try:
            if [each.type for each in connection.extract_statements(query)] != [duckdb.StatementType.SELECT]:
                raise BadInput("the published tables can only be read. Give one `select` statement.")
            rows = connection.sql(query).to_arrow_table()
        except duckdb.Error as error:
            raise BadInput(f"{error}\nThe published tables are: {', '.join(sorted(by_table))}.") from None
    # DuckDB gives a sum of integers as a decimal, which pandas could only hold as objects.
    return _frame(rows.cast(pa.schema([field.with_type(_without_decimals(field.type)) for field in rows.schema])))


def _dataset(site: Path, parts: list[_Part]) -> object:
    """Several studies' tables of one name as one, with a column `study`. A study's missing columns are empty."""
    import pyarrow.dataset as ds
    from pyarrow.fs import LocalFileSystem

    one_of_each_study = {part.study: part.parquet for part in parts}.values()
    schemas = [pa.schema({"study": pa.string()}), *(pq.read_schema(_path(site, name)) for name in one_of_each_study)]
    return ds.FileSystemDataset.from_paths(
        [str(_path(site, part.parquet)) for part in parts],
        schema=pa.unify_schemas(schemas, promote_options="permissive"),
        format=ds.ParquetFileFormat(),
        filesystem=LocalFileSystem(),
        partitions=[ds.field("study") == part.study for part in parts],
    )


def _without_decimals(data_type: pa.DataType) -> pa.DataType:
    if not pa.types.is_decimal(data_type):
        return data_type
    return pa.float64() if data_type.scale else pa.int64()


def _frame(rows: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = rows.to_pandas(types_mapper=_NULLABLE.get)
    return frame


def _parts(site: Path) -> list[_Part]:
    try:
        return msgspec.json.decode((site / PACKAGE).read_bytes(), type=_Package).resources
    except FileNotFoundError:
        raise BadInput(f"{site} has no {PACKAGE}. Name a lab, or the top folder of a site or an export.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"Litmus did not write this file ({error}).", Where(site / PACKAGE)) from None


def _path(site: Path, name: str) -> Path:
    if not stays_inside(name):
        raise CheckFailed(f"{Where(site / PACKAGE)}: {name!r} is not a path inside the site.")
    return site / name


def _read(site: Path, name: str) -> pa.Table:
    try:
        return pq.ParquetFile(_path(site, name)).read()
    except (OSError, pa.ArrowException) as error:
        raise CheckFailed(f"{Where(site / name)}: this file cannot be read ({error}). Copy the site again.") from None
