"""`litmus schema`."""

from pathlib import Path

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import show
from litmus_pipeline.errors import Where
from litmus_pipeline.scaffold.schemas import FOLDER, write_schemas
from litmus_pipeline.studies.loading import lab_root


def schema(lab: LabOption = Path()) -> None:
    """Write the JSON Schemas of litmus.yaml and study.yaml into the lab, for editors."""
    for path in write_schemas(lab_root(lab) / FOLDER):
        show(f"Wrote {Where(path)}")
    show(
        "An editor finds them by a first line:\n"
        f"  in litmus.yaml  # yaml-language-server: $schema={FOLDER}/litmus.schema.json\n"
        f"  in study.yaml   # yaml-language-server: $schema=../../{FOLDER}/study.schema.json"
    )
