"""Litmus: an observatory for language models."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from litmus_pipeline.common.version import VERSION

if TYPE_CHECKING:
    from pandas import DataFrame

    from litmus_pipeline.api import LabClient

__version__ = VERSION

# In a checkout, `litmus_pipeline.assets` and `litmus_pipeline.resources` are the folders beside this package.
if not Path(__file__).with_name("assets").is_dir():
    __path__.append(str(Path(__file__).parents[1]))


def open_lab(path: str | PathLike[str] = ".") -> "LabClient":
    """The lab in this folder, to check, run, publish and query. Raises `errors.BadInput` if there is none."""
    from litmus_pipeline.api import LabClient
    from litmus_pipeline.common.extras import turn_off_telemetry
    from litmus_pipeline.studies.loading import lab_root

    turn_off_telemetry()
    return LabClient(lab_root(Path(path).expanduser()))


def load(lab_or_site: str | PathLike[str], study: str, table: str) -> "DataFrame":
    """A published table, from the folder of a lab, a site or an export. Raises `errors.BadInput` for a wrong name."""
    from litmus_pipeline.publishing.dataframes import read_table

    return read_table(lab_or_site, study, table)
