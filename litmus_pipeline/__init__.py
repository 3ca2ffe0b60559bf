"""Litmus: an observatory for language models."""

from importlib.metadata import version
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

__version__ = version("litmus-pipeline")


def load(lab_or_site: str | PathLike[str], study: str, table: str) -> "DataFrame":
    """A published table, from the folder of a lab, a site or an export. Raises `errors.BadInput` for a wrong name."""
    from litmus_pipeline.dataframes import read_table

    return read_table(lab_or_site, study, table)
