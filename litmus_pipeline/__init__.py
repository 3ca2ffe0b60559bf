"""Litmus: an observatory for language models."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from litmus_pipeline.common.version import VERSION

if TYPE_CHECKING:
    from pandas import DataFrame

__version__ = VERSION

# In a checkout, `litmus_pipeline.assets` and `litmus_pipeline.resources` are the folders beside this package.
if not Path(__file__).with_name("assets").is_dir():
    __path__.append(str(Path(__file__).parents[1]))


def load(lab_or_site: str | PathLike[str], study: str, table: str) -> "DataFrame":
    """A published table, from the folder of a lab, a site or an export. Raises `errors.BadInput` for a wrong name."""
    from litmus_pipeline.publishing.dataframes import read_table

    return read_table(lab_or_site, study, table)
