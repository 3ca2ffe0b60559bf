"""The pictures that a study's questions name: found, checked, and put into the record once the study is logged."""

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
    """The questions with their `picture_ids`, or `study.items` itself if none has any. Fills `lab.picture_files`."""
    reader = _PictureReader(lab)
    found: dict[str, list[str]] = {}
    without: list[Item] = []
    for item in study.items:
        cells, logged = _picture_cells(study, item), past.logged.get(item.id)
        earlier = logged.picture_ids if isinstance(logged, Item) else []
        if item.picture_ids:
            raise BadInput("Litmus fills in `picture_ids` itself. Give a picture's path under `image`.", item.where)
        if item.retired or not (cells or earlier):
            found[item.id] = earlier
        elif not earlier and past.was_asked(item.id):
            without.append(item)
        else:
            found[item.id] = reader.ids(item, cells)
            if found[item.id] != earlier and past.was_asked(item.id):
                raise BadInput(
                    f"the pictures of question {item.id!r} have changed since it was asked. Restore them from "
                    f"data/raw/{file_of(earlier[0])}{' and so on' * (len(earlier) > 1)}, and add the new ones as a new "
                    f"question, with `replaces` set to {item.id!r} if it mends a slip.",
                    item.where,
                )
    if without:
        others = f" So were {len(without) - 1:,} more." * (len(without) > 1)
        fix = "An asked question keeps its prompt. To ask it with its picture, give it a new id."
        past.tell(f"question {without[0].id!r} was already asked without a picture.{others} {fix}", without[0].where)
    if not any(found.values()):
        return study.items
    return [item.model_copy(update={"picture_ids": found.get(item.id, [])}) for item in study.items]


def store_pictures(lab: Lab) -> Iterator[PictureStored]:
    """Write each new picture of the lab's studies among the originals. It counts once its event is appended."""
    logged = {event.file for event in lab.archive.log.events(PictureStored)}
    items = (item for study in lab.studies.values() for item in study.items)
    for picture in dict.fromkeys(picture for item in items for picture in item.picture_ids):
        if (file := file_of(picture)) not in logged:
            write_whole(lab.archive.root / file, lab.picture(picture))
            yield PictureStored(file=file, sha256=digest_of(picture))


def _picture_cells(study: Study, item: Item) -> list[object]:
    """What the question's picture columns hold, in order: one entry for each picture."""
    columns = item.model_extra or {}
    if "image" in study.columns:
        cells = [columns.get("image")] if study.columns["image"] else []
    else:
        cells = [cell for name, cell in columns.items() if PICTURE_HEADING.fullmatch(name)]
    try:
        lists = [list_in(cell) if isinstance(cell, str) else cell for cell in cells if cell]
    except ValueError as error:
        raise BadInput(f"the list of this question's pictures cannot be read: {error}", item.where) from None
    return [entry for each in lists for entry in (each if isinstance(each, list) else [each]) if entry]


class _PictureReader:
    """Reads each file once, however many questions name it."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._ids: dict[Path, str] = {}

    def ids(self, item: Item, cells: Sequence[object]) -> list[str]:
        try:
            if len(cells) > MOST_PICTURES:
                raise BadInput(
                    f"this question has {len(cells):,} pictures, and the limit is {MOST_PICTURES}. Split it."
                )
            paths = [self._path(cell, item.where.path.parent if item.where else self._lab.root) for cell in cells]
            ids = list(map(self._id, paths))
            if (size := sum(path.stat().st_size for path in paths)) > MOST_BYTES_A_QUESTION:
                limit = f"the limit for a question is {MOST_BYTES_A_QUESTION:,}"
                raise BadInput(f"these pictures have {size:,} bytes in all, and {limit}. Save them smaller.")
        except BadInput as fault:
            raise BadInput(fault.message, item.where) from None
        return ids

    def _path(self, cell: object, folder: Path) -> Path:
        if not isinstance(cell, str) or "://" in cell or cell.startswith("data:"):
            fix = "Save it in the lab, and give its path, relative to this file."
            raise BadInput(f"this question's picture is not given as a file's path. {fix} {_TEXT_ALONE}")
        try:
            path = (folder / cell.replace("\\", "/")).resolve()
            if not path.is_relative_to(self._lab.root):
                raise BadInput(f"the picture {quoted(cell)} is outside the lab's folder. Copy it into the lab.")
            if path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):  # a name that is too long, or a loop of links
            pass
        raise BadInput(f"there is no picture {quoted(cell)}. Paths are relative to this file. {_TEXT_ALONE}")

    def _id(self, path: Path) -> str:
        if path not in self._ids:
            try:
                self._ids[path] = self._checked(path)
            except BadInput as fault:
                raise BadInput(f"the picture {quoted(path.name)} {fault.message}") from None
            self._lab.picture_files[self._ids[path]] = path
        return self._ids[path]

    def _checked(self, path: Path) -> str:
        from PIL import Image

        if (size := path.stat().st_size) > MOST_BYTES:
            raise BadInput(f"has {size:,} bytes, and the limit is {MOST_BYTES:,}. Save it smaller.")
        too_large = BadInput(f"is over {LONGEST_SIDE:,} pixels wide or high, which is the limit. Scale it down.")
        try:
            data = path.read_bytes()
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                if max(image.size) > LONGEST_SIDE:
                    raise too_large
                if image.format != "MPO" and getattr(image, "is_animated", False):
                    raise BadInput("is animated, and models take only still pictures. Save one frame of it.")
                picture = picture_id(data, image.size, _ENDINGS[image.format or ""])
                if file_of(picture) not in self._lab.archive.redactions:  # a logged one has been decoded before
                    image.load()
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, SyntaxError, ValueError):
            raise BadInput("is damaged, or is not a PNG, JPEG or WebP file. Save it again as one of those.") from None
        return picture
