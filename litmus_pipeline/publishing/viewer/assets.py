"""The viewer's script and styles, and the library that renders Markdown."""

from pathlib import Path

from litmus_pipeline.publishing.environment import Writer

FOLDER = Path(__file__).parent
SCRIPTS = ("dom", "packs", "runs", "selection", "markdown", "reply", "controls", "list", "compare", "search")


def write_assets(writer: Writer) -> None:
    """A page on disk cannot import modules, so the scripts are joined, in a scope that no other script shares."""
    joined = b"\n".join((FOLDER / "scripts" / f"{name}.js").read_bytes() for name in (*SCRIPTS, "start"))
    writer.file("/static/viewer.js", b'"use strict";\n(() => {\n%s})();\n' % joined)
    for path in (FOLDER / "viewer.css", *(FOLDER / "vendor").iterdir()):
        writer.file(f"/static/{path.name}", path.read_bytes())
