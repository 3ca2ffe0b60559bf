"""The files of a lab's `static` folder, copied into its site."""

from pathlib import Path

from litmus_pipeline.common.files import sha256
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.publishing.manifest import is_published, stays_inside
from litmus_pipeline.publishing.published import Published


def write_own_files(published: Published, site: Path) -> None:
    """This comes last, so that it sees every file that Litmus publishes. A verified site's come from itself."""
    lab = published.lab_folder
    folder = lab / "static" if lab else published.archive.root.parent
    for name, digest in published.writing.files.items():
        if not (lab or is_published(name)):  # a host's file, which a copy of the site may lack
            continue
        if not stays_inside(name):
            raise CheckFailed(f"{name!r} is logged as one of the lab's own files, but is not a path inside the site.")
        source, target = folder / name, site / name
        if taken := in_the_way(site, name):
            raise BadInput(f"the site already has {taken}, which this would replace. Rename it.", Where(source))
        if not source.is_file() or sha256(data := source.read_bytes()) != digest:
            fix = " Run `litmus publish` again." if lab else ""
            raise CheckFailed(f"{Where(source) if lab else name}: this file is missing, or is not as logged.{fix}")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def in_the_way(folder: Path, name: str) -> str | None:
    """What a disk that ignores case would take for this file, or for one of its folders."""
    first, _, rest = name.partition("/")
    for path in folder.iterdir():
        if path.name.casefold() == first.casefold():
            if not (rest and path.name == first and path.is_dir()):
                return path.name
            return (inner := in_the_way(path, rest)) and f"{first}/{inner}"
    return None
