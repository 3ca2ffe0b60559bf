"""A new lab's files, from the examples."""

from collections.abc import Sequence
from pathlib import Path

from litmus_pipeline import schemas
from litmus_pipeline.config.fields import choices
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.files import write_whole
from litmus_pipeline.kinds import KIND_NAMES

EXAMPLES = Path(__file__).parent / "examples"
_IGNORED = b"# Keys, and the originals with their account details, must stay private.\n.env\n/data/\n/site/\n"


def start_lab(root: Path, kinds: Sequence[str]) -> list[Path]:
    """Returns the settings files written. Nothing that is already there is replaced."""
    for kind in kinds:
        if kind not in KIND_NAMES:
            raise BadInput(f"unknown kind {kind!r}. {choices(kind, KIND_NAMES)}")
        if (folder := root / "studies" / kind).exists():
            raise BadInput("this study is already there. Edit it, or choose another --kind or folder.", Where(folder))
    if root.is_file():
        raise BadInput("this is a file. Name a folder for the lab.", Where(root))
    written = []
    if not (settings := root / "litmus.yaml").exists():
        write_whole(settings, _schema_line(".", "litmus") + (EXAMPLES / "litmus.yaml").read_bytes())
        written.append(settings)
    if not (root / ".gitignore").exists():
        write_whole(root / ".gitignore", _IGNORED)
    schemas.write_schemas(root / schemas.FOLDER)
    return written + [copy_example(root, kind, kind) for kind in dict.fromkeys(kinds)]


def copy_example(root: Path, kind: str, name: str) -> Path:
    """Copies bytes and not permissions, since the package may be read-only."""
    source, target = EXAMPLES / kind, root / "studies" / name
    for path in source.rglob("*.*"):
        heading = _schema_line("../..", "study") if path.name == "study.yaml" else b""
        write_whole(target / path.relative_to(source), heading + path.read_bytes())
    return target / "study.yaml"


def _schema_line(root: str, name: str) -> bytes:
    return f"# yaml-language-server: $schema={root}/{schemas.FOLDER}/{name}.schema.json\n".encode()
