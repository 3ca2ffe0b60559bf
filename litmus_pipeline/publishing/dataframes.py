"""A published table as a DataFrame."""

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
    whole = pa.concat_tables(_read(site, part.parquet) for part in parts if (part.study, part.table) == (study, table))
    frame: pd.DataFrame = whole.to_pandas(types_mapper=_NULLABLE.get)
    return frame


def _parts(site: Path) -> list[_Part]:
    try:
        return msgspec.json.decode((site / PACKAGE).read_bytes(), type=_Package).resources
    except FileNotFoundError:
        raise BadInput(f"{site} has no {PACKAGE}. Name a lab, or the top folder of a site or an export.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"Litmus did not write this file ({error}).", Where(site / PACKAGE)) from None


def _read(site: Path, name: str) -> pa.Table:
    if not stays_inside(name):
        raise CheckFailed(f"{Where(site / PACKAGE)}: {name!r} is not a path inside the site.")
    try:
        return pq.ParquetFile(site / name).read()
    except (OSError, pa.ArrowException) as error:
        raise CheckFailed(f"{Where(site / name)}: this file cannot be read ({error}). Copy the site again.") from None
