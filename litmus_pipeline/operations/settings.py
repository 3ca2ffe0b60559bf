"""A lab as its schedules and alerts see it. They must outlive a fault elsewhere in `litmus.yaml`, to report it."""

from contextlib import suppress
from pathlib import Path

from litmus_pipeline.common.clock import Clock, utc_now
from litmus_pipeline.config.lab import LabSettings
from litmus_pipeline.config.readers.documents import Document, read_yaml
from litmus_pipeline.config.readers.yaml_tree import Tree
from litmus_pipeline.errors import BadInput
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.studies.loading import lab_root, open_settings


def operated_lab(root: Path, clock: Clock = utc_now) -> Lab:
    """Where the file is not valid, the lab has only those of its title, schedule and alerts that are."""
    with suppress(BadInput):
        return open_settings(root, clock)
    root = lab_root(root)
    document, sound = read_yaml(root / "litmus.yaml"), {}
    for name in document.data.keys() & {"title", "schedule", "alerts"}:
        with suppress(BadInput):
            part = Document(document.path, Tree({name: document.tree.value[name]}, document.tree.lines))
            sound[name] = getattr(part.validate(LabSettings), name)
    return Lab(root, LabSettings(**sound), clock=clock)
