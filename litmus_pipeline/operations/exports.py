"""Deliver the published tables, or the whole site, to a folder or an fsspec address.

A receipt at the destination lists what Litmus put there. No other file is ever replaced or removed.
"""

import gzip
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import fsspec
import msgspec
from fsspec.implementations.local import LocalFileSystem

from litmus_pipeline.common.extras import install_hint
from litmus_pipeline.common.files import sha256
from litmus_pipeline.config.exports import Export
from litmus_pipeline.errors import BadInput, CheckFailed, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.publishing.manifest import (
    HOST_FILES,
    MANIFEST,
    NOT_PUBLISHED,
    RECEIPT,
    fingerprint_of,
    is_compressed,
    read_manifest,
    site_in,
    stays_inside,
)
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.packing import DAMAGED
from litmus_pipeline.record.writing import logged_writing

FORMAT = 1

# Readers start from these, so each goes after the files that it lists.
_LAST = ("datapackage.json", MANIFEST)
_REPUBLISH = "Run `litmus publish --full`. Nothing was sent."


class Delivery(NamedTuple):
    sent: int
    unchanged: int
    removed: int


class Receipt(msgspec.Struct):
    format: int
    lab: str  # the first head of the lab's log
    files: dict[str, str]  # each one's fingerprint, as in the manifest
    pending: dict[str, str] = {}  # being sent: after a crash such a file is absent, old, new or half written
    head: str = ""  # of the log that was last exported


def deliver(lab: Lab, export: Export, *, full: bool = False) -> Delivery:
    """Send what has changed since the last export to this place, or with `full` everything."""
    options = {**export.options, **_secrets(lab, export)}
    with lab.locked():
        site = site_in(lab.root)
        published = Archive.of_site(site)
        wanted, heads = _wanted(site, published, export), published.log.heads
        try:
            return _update(_Destination(lab, export.to, options), site, wanted, heads, full)
        except (BadInput, CheckFailed):
            raise
        except Exception as error:  # each file system has errors of its own
            cause = f"{type(error).__name__}: {error}"
            for option in export.options_env:
                cause = cause.replace(str(options[option]), "[key]")
            raise CheckFailed(f"the export to {export.to} failed ({cause}). Mend that and export again.") from None


def _secrets(lab: Lab, export: Export) -> dict[str, str]:
    secrets = {}
    for option, variable in export.options_env.items():
        if not (value := lab.secret(variable)):
            raise BadInput(
                f"the export to {export.to} needs its option {option!r}, but the variable that `options_env` names for "
                "it is not set. Export it, or add it to the lab's .env file."
            )
        secrets[option] = value
    return secrets


def _wanted(site: Path, published: Archive, export: Export) -> dict[str, str]:
    files = read_manifest(site).files
    if export.what == "site":
        own = logged_writing(published).files.keys() & NOT_PUBLISHED  # such as a CNAME from the lab's `static`
        unlisted = (name for name in (*HOST_FILES, *own, MANIFEST) if (site / name).is_file())
        return files | {name: fingerprint_of(site, name) for name in unlisted}
    return {name: digest for name, digest in files.items() if name.startswith("data/") or name in _LAST}


class _Destination:
    def __init__(self, lab: Lab, to: str, options: Mapping[str, Any]) -> None:
        self.name = to
        address = to if "://" in to else str(lab.root / Path(to).expanduser())
        try:
            self.fs, root = fsspec.url_to_fs(address, skip_instance_cache=True, **options)
        except ImportError as error:
            fix = f"Install it with `{install_hint('s3')}`." if to.startswith("s3") else f"{error}."
            raise BadInput(f"{to} needs a package that is not installed. {fix}") from None
        except ValueError as error:
            raise BadInput(f"{to} cannot be opened: {error}. Name a folder or an fsspec address.") from None
        self.root = root.rstrip("/")
        if isinstance(self.fs, LocalFileSystem):
            _refuse_the_lab(lab, Path(root).resolve())
            self.fs.auto_mkdir = True

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of at least those of `names` that are there."""
        if isinstance(self.fs, LocalFileSystem):
            # A listing would miss what lies behind a link to a folder.
            return {name: path.stat().st_size for name in names if (path := Path(self.path(name))).exists()}
        found = self.fs.find(self.root or "/", detail=True)
        return {path.removeprefix(f"{self.root}/"): about["size"] for path, about in found.items()}

    def fingerprint(self, name: str) -> str:
        data = self.fs.cat_file(self.path(name))
        try:
            return sha256(gzip.decompress(data) if is_compressed(name) else data)
        except DAMAGED:
            return sha256(data)

    def send(self, folder: Path, names: list[str]) -> None:
        if names:
            self.fs.put([str(folder / name) for name in names], [self.path(name) for name in names])

    def read_receipt(self) -> Receipt | None:
        try:
            receipt = msgspec.json.decode(self.fs.cat_file(self.path(RECEIPT)), type=Receipt)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            receipt = None
        names = (receipt.files | receipt.pending).keys() - NOT_PUBLISHED if receipt else ()
        if receipt is None or receipt.format > FORMAT or not all(map(stays_inside, names)):
            raise BadInput(f"{self.name}/{RECEIPT} is damaged, or from a newer Litmus. Export to an empty place.")
        return receipt

    def write_receipt(self, receipt: Receipt) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / RECEIPT).write_bytes(msgspec.json.encode(receipt))
            self.send(Path(scratch), [RECEIPT])


def _refuse_the_lab(lab: Lab, folder: Path) -> None:
    if folder == lab.root or any(folder.is_relative_to(own.resolve()) for own in (lab.site, lab.root / "data")):
        raise BadInput("the lab keeps its own files here. Export to another folder.", Where(folder))
    if folder.is_file():
        raise BadInput("this is a file. Export to a folder.", Where(folder))


def _update(there: _Destination, site: Path, wanted: dict[str, str], heads: Sequence[str], full: bool) -> Delivery:
    lab, head = heads[0], heads[-1]
    last = there.read_receipt() or Receipt(FORMAT, lab, {})
    if last.lab != lab:
        raise BadInput(f"{there.name} holds the export of another lab. Give each lab a place of its own.")
    if last.head and last.head not in heads:
        raise BadInput(
            f"{there.name} holds a later record of this lab than this copy has, and would lose it. "
            "Restore the lab's latest data/raw and publish, or export to another place. Nothing was sent."
        )
    ours = last.files | last.pending
    sizes = there.sizes(ours | wanted)
    # The place may be a checkout with settings of its own.
    wanted = {
        name: each for name, each in wanted.items() if name in ours or not (name in NOT_PUBLISHED and name in sizes)
    }
    due = []
    for name, digest in wanted.items():
        if name in sizes and name not in ours and there.fingerprint(name) != digest:
            raise BadInput(
                f"{there.name} already has a file {name}, which Litmus did not put there. "
                "Move it, or export to a folder of its own. Nothing was sent."
            )
        source = site / name
        arrived = last.files.get(name) == digest and name not in last.pending
        if full or not (arrived and source.is_file() and sizes.get(name) == source.stat().st_size):
            if not _is_as_published(site, name, digest):
                raise CheckFailed(f"{Where(source)}: this file has changed since it was published. {_REPUBLISH}")
            due.append(name)
    gone = [name for name in ours if name in sizes and name not in wanted]
    # One that somebody has changed since is theirs now.
    stale = [name for name in gone if there.fingerprint(name) in (last.files.get(name), last.pending.get(name))]

    if due:
        there.write_receipt(Receipt(FORMAT, lab, last.files, last.pending | {name: wanted[name] for name in due}, head))
        there.send(site, [name for name in due if name not in _LAST])
        for name in filter(due.__contains__, _LAST):
            there.send(site, [name])
    for name in stale:
        there.fs.rm_file(there.path(name))
    if due or ours != wanted or last.head != head:
        there.write_receipt(Receipt(FORMAT, lab, wanted, head=head))
    return Delivery(len(due), len(wanted) - len(due), len(stale))


def _is_as_published(site: Path, name: str, digest: str) -> bool:
    try:
        return (site / name).is_file() and fingerprint_of(site, name) == digest
    except CheckFailed:
        return False


def deliver_all(lab: Lab, exports: Sequence[Export], *, full: bool = False) -> Iterator[tuple[Export, Delivery]]:
    """One place that fails does not hold up the others: its error is raised after they are done."""
    errors: list[Exception] = []
    for export in exports:
        try:
            yield export, deliver(lab, export, full=full)
        except (BadInput, CheckFailed) as error:
            errors.append(error)
    if errors:
        raise type(errors[0])("\n".join(dict.fromkeys(map(str, errors))))
