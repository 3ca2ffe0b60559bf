"""Taking in replies and votes that were recorded elsewhere."""

from litmus_pipeline.collecting.importing.intake import ImportSummary, import_files

__all__ = ["ImportSummary", "import_files"]
