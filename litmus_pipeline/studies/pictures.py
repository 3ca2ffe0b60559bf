"""The pictures that a study's questions have: found, checked, and put into the record once the study is logged."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.config.lists import list_in
from litmus_pipeline.config.readers.question_parts import PICTURE_HEADING, StudyPast
from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput
from litmus_pipeline.kinds.study import Item, Study
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import PictureStored
from litmus_pipeline.record.pictures import digest_of, file_of, picture_id

# Within these, every route that takes pictures takes the request.
MOST_BYTES = 7_000_000
MOST_BYTES_A_QUESTION = 14_000_000
MOST_PICTURES = 20
LONGEST_SIDE = 8_000  # pixels

_FORMATS = ("PNG", "JPEG", "WEBP")
_ENDINGS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp"}  # MPO is a phone's JPEG with a preview in it
_TEXT_ALONE = "To ask every question without pictures, set `columns: {image: null}`."


def items_with_pictures(study: Study, lab: Lab, past: StudyPast) -> Sequence[Item]:
    """The questions with their `picture_ids`, or `study.items` itself if none has a picture.

    A picture's file that cannot be sent is refused. A picture inside a table, or on the web, is not the user's to mend,
    so its question is retired and the user is told. This fills `lab.picture_sources`.
    """
    reader = _PictureReader(lab)
    changes: dict[str, dict[str, object]] = {}
    without: list[Item] = []
    left_out: list[tuple[Item, str]] = []
    for item in study.items:
        if item.picture_ids:
            raise BadInput("Litmus fills in `picture_ids` itself. Give a picture's path under `image`.", item.where)
        columns, logged = _picture_columns(study, item), past.logged.get(item.id)
        ids = earlier = logged.picture_ids if isinstance(logged, Item) else []
        if not (columns or earlier):
            continue
        # A picture inside a column must not reach the site with its camera data, even if the column is published.
        changes[item.id] = {name: None for name, cells in columns.items() if not all(map(_is_path, cells))}
        is_outside_a_file = bool(changes[item.id])
        if not item.retired and not earlier and past.was_asked(item.id):
            without.append(item)
        elif not item.retired:
            try:
                ids = reader.ids(item, [cell for cells in columns.values() for cell in cells])
            except BadInput as fault:
                if not is_outside_a_file:
                    raise BadInput(fault.message, item.where) from None
                left_out.append((item, fault.message))
                changes[item.id]["retired"] = True
        if ids != earlier and past.was_asked(item.id):
            raise BadInput(
                f"the pictures of question {item.id!r} have changed since it was asked. Restore them from "
                f"data/raw/{file_of(earlier[0])}{' and so on' * (len(earlier) > 1)}, and add the new ones as a new "
                f"question, with `replaces` set to {item.id!r} if it mends a slip.",
                item.where,
            )
        changes[item.id]["picture_ids"] = ids
    if left_out:
        if len(left_out) == len(study.items):
            raise BadInput(left_out[0][1], left_out[0][0].where)
        _tell(past, [item for item, _ in left_out], f"is left out: {left_out[0][1]}")
    if without:
        fix = "An asked question keeps its prompt. To ask it with its picture, give it a new id."
        _tell(past, without, f"was already asked without a picture. {fix}")
    return [item.model_copy(update=changes.get(item.id)) for item in study.items] if changes else study.items


def store_pictures(lab: Lab) -> Iterator[PictureStored]:
    """Write each new picture of the lab's studies among the originals. It counts once its event is appended."""
    logged = {event.file for event in lab.archive.log.events(PictureStored)}
    items = (item for study in lab.studies.values() for item in study.items)
    for picture in dict.fromkeys(picture for item in items for picture in item.picture_ids):
        if (file := file_of(picture)) not in logged:
            write_whole(lab.archive.root / file, lab.picture(picture))
            yield PictureStored(file=file, sha256=digest_of(picture))


def _tell(past: StudyPast, items: Sequence[Item], what: str) -> None:
    others = f", like {len(items) - 1:,} more," * (len(items) > 1)
    past.tell(f"question {items[0].id!r}{others} {what}", items[0].where)


def _picture_columns(study: Study, item: Item) -> dict[str, list[str]]:
    """By heading, in order: the path or the address of each of the question's pictures."""
    cells = item.model_extra or {}
    if "image" in study.columns:
        names = ["image"] if study.columns["image"] else []
    else:
        names = list(filter(PICTURE_HEADING.fullmatch, cells))
    try:
        return {name: entries for name in names if (entries := _entries(cells.get(name)))}
    except ValueError as error:
        raise BadInput(f"the list of this question's pictures cannot be read: {error}", item.where) from None


def _entries(cell: object) -> list[str]:
    match cell:
        case str() if _is_path(cell):
            return [str(entry) for entry in list_in(cell) if entry]
        case list():
            return [entry for each in cell for entry in _entries(each)]
        case {"bytes": data, "path": path}:  # as Hugging Face's tables have it
            return _entries(data or path)
        case {"bytes": data}:
            return _entries(data)
    return [str(cell)] if cell else []


def _is_path(cell: str) -> bool:
    return not cell.startswith(("data:", "http://", "https://"))


class _PictureReader:
    """Reads each file once, however many questions name it."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._read: dict[Path | bytes, tuple[str, int]] = {}  # each one's id and size

    def ids(self, item: Item, cells: Sequence[str]) -> list[str]:
        if len(cells) > MOST_PICTURES:
            raise BadInput(f"this question has {len(cells):,} pictures, and the limit is {MOST_PICTURES}. Split it.")
        folder = item.where.path.parent if item.where else self._lab.root
        read = [self._picture(self._path(cell, folder) if _is_path(cell) else _inside(cell)) for cell in cells]
        if (size := sum(size for _, size in read)) > MOST_BYTES_A_QUESTION:
            limit = f"the limit for a question is {MOST_BYTES_A_QUESTION:,}"
            raise BadInput(f"these pictures have {size:,} bytes in all, and {limit}. Save them smaller.")
        return [picture for picture, _ in read]

    def _path(self, cell: str, folder: Path) -> Path:
        try:
            path = (folder / cell.replace("\\", "/")).resolve()
            if not path.is_relative_to(self._lab.root):
                raise BadInput(f"the picture {quoted(cell)} is outside the lab's folder. Copy it into the lab.")
            if path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):  # a name that is too long, or a loop of links
            pass
        raise BadInput(f"there is no picture {quoted(cell)}. Paths are relative to this file. {_TEXT_ALONE}")

    def _picture(self, source: Path | bytes) -> tuple[str, int]:
        if source not in self._read:
            name = f"the picture {quoted(source.name)}" if isinstance(source, Path) else "its picture"
            if (size := source.stat().st_size if isinstance(source, Path) else len(source)) > MOST_BYTES:
                raise BadInput(f"{name} has {size:,} bytes, and the limit is {MOST_BYTES:,}. Save it smaller.")
            picture = self._checked_id(source, name)
            self._read[source], self._lab.picture_sources[picture] = (picture, size), source
        return self._read[source]

    def _checked_id(self, source: Path | bytes, name: str) -> str:
        from PIL import Image

        too_large = BadInput(f"{name} is over {LONGEST_SIDE:,} pixels wide or high, which is the limit. Scale it down.")
        try:
            data = source.read_bytes() if isinstance(source, Path) else source
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                if max(image.size) > LONGEST_SIDE:
                    raise too_large
                if image.format != "MPO" and getattr(image, "is_animated", False):
                    raise BadInput(f"{name} is animated, and models take only still pictures. Save one frame of it.")
                picture = picture_id(data, image.size, _ENDINGS[image.format or ""])
                if file_of(picture) not in self._lab.archive.redactions:  # a logged one has been decoded before
                    image.load()
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, SyntaxError, ValueError):
            raise BadInput(f"{name} is damaged, or is not a PNG, JPEG or WebP file. Save it as one of those.") from None
        return picture


def _inside(address: str) -> bytes:
    """The bytes of a `data:` address."""
    if not address.startswith("data:"):
        raise BadInput(f"its picture is on the web, and Litmus fetches none. Save it in the lab. {_TEXT_ALONE}")
    try:
        return base64.b64decode(address.partition(",")[2])
    except ValueError:
        raise BadInput("its picture is not valid Base64. Save it in the lab, and give its path.") from None
