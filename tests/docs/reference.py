"""Writes the pages of docs/ that are made from the code: `make docs`."""

from tests.docs import command_reference, settings_reference, table_reference
from tests.docs.pages import ROOT

GENERATED = {
    ROOT / "docs" / "commands.md": command_reference.page,
    ROOT / "docs" / "settings.md": settings_reference.page,
    ROOT / "docs" / "tables.md": table_reference.page,
}

if __name__ == "__main__":
    for path, page in GENERATED.items():
        path.write_text(page(), encoding="utf-8")
