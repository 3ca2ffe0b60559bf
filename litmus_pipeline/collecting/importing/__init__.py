"""Taking in replies and votes that were recorded elsewhere."""

from litmus_pipeline.collecting.importing.intake import Summary, import_files

__all__ = ["Summary", "import_files"]
