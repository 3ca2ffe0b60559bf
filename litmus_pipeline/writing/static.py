"""The files of a lab's `static` folder, which go to the top of its site."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.fields import choices
from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.config.readers.text import check_file, quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.lab.folder import Lab

MOST_BYTES = 25 * 1024 * 1024  # the most that Cloudflare Pages serves
MOST_FILES = 2000
CARDS = (".png", ".jpg", ".jpeg")
PICTURES = (*CARDS, ".svg", ".webp", ".gif", ".avif")

_SHORTEST_KEY = 12  # a shorter one, such as a local server's `none`, turns up in files by chance
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}")
_PASSED_OVER = re.compile(r"\..*|.*~|Thumbs\.db|[Dd]esktop\.ini", re.DOTALL)
_LITMUS_OWN = re.compile(
    r"articles|data|models|raw|runs|search|static|studies|feed\.xml|(manifest|datapackage)\.json"
    r"|(articles|data|findings|index|method|models|search|submit)(\.\d+)?\.html",
    re.IGNORECASE,
)


def fingerprints(lab: Lab, left_out: Collection[Path] = ()) -> dict[str, str]:
    """Each file's SHA-256, by its path in the folder."""
    folder = lab.root / "static"
    if folder in left_out:
        return {}
    if folder.is_symlink():
        raise BadInput("this is a link, so it would publish another folder. Copy the files here.", Where(folder))
    if not folder.is_dir():
        return {}
    keys = [key.encode() for key in lab.all_keys() if len(key) >= _SHORTEST_KEY]
    found: dict[str, str] = {}
    for path in _files(folder, folder, left_out):
        if len(found) == MOST_FILES:
            raise BadInput(f"this holds over {MOST_FILES:,} files. Host some of them elsewhere.", Where(folder))
        if path.is_file() and (size := path.stat().st_size) > MOST_BYTES:
            message = f"it holds {size / 2**20:,.1f} MiB, and hosts refuse over 25. Shrink it, or host it elsewhere."
            raise BadInput(message, Where(path))
        check_file(path, MOST_BYTES)
        data = path.read_bytes()
        if any(key in data for key in keys):
            raise BadInput("this holds one of the lab's keys, and would be published. Take the key out.", Where(path))
        found[path.relative_to(folder).as_posix()] = sha256(data)
    return found


def _files(folder: Path, top: Path, left_out: Collection[Path]) -> Iterator[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        raise BadInput("this folder cannot be read. Check its permissions.", Where(folder))
    seen: dict[str, str] = {}
    for path in sorted(each for each in folder.iterdir() if each not in left_out):
        if path != top / ".well-known":
            if _PASSED_OVER.fullmatch(path.name):
                continue
            _check_name(path, top)
        if (first := seen.setdefault(path.name.lower(), path.name)) != path.name:
            raise BadInput(f"on Windows and macOS, {first} is the same name. Rename one of the two.", Where(path))
        if path.is_symlink():
            _check_link(path, top)
        yield from _files(path, top, left_out) if path.is_dir() else [path]


def _check_name(path: Path, top: Path) -> None:
    if not _NAME.fullmatch(path.name):
        raise BadInput("this name is part of an address. Use only letters, digits, -, _ and dots.", Where(path))
    if path.parent == top and _LITMUS_OWN.fullmatch(path.name):
        raise BadInput(
            f"{path.name.lower()} is Litmus's own on the site, and cannot be replaced. Rename this.", Where(path)
        )


def _check_link(path: Path, top: Path) -> None:
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(top):
        raise BadInput("this is a link to something outside static/. Put a copy here in its place.", Where(path))
    if not target.is_file() or any(map(_PASSED_OVER.fullmatch, target.relative_to(top).parts)):
        raise BadInput("this link leads to no published file. Put a copy here in its place.", Where(path))


def check_named_files(lab: Lab, files: Collection[str]) -> None:
    for setting, suffixes in (("logo", PICTURES), ("css", (".css",)), ("social_card", CARDS)):
        if (name := getattr(lab.settings, setting)) and (fault := unusable(name, files, suffixes)):
            raise BadInput(fault, read_yaml(lab.root / "litmus.yaml").where(setting))


def unusable(name: str, files: Collection[str], suffixes: tuple[str, ...]) -> str | None:
    """Why `name` is not one of `files` with one of these suffixes, and the fix."""
    if name not in files:
        return f"static/ has no file {quoted(name)}. {choices(name, files) if files else 'Put it there.'}"
    if not name.lower().endswith(suffixes):
        return f"{quoted(name)} is the wrong type of file. Use one of: {', '.join(suffixes)}."
    return None
