"""The published copy of each picture: its pixels alone, and none at all if a question that has it is withheld."""

import io
from pathlib import PurePosixPath

from litmus_pipeline.common.files import sha256, write_whole
from litmus_pipeline.gate import copies
from litmus_pipeline.gate.withholdings import withholdings_of
from litmus_pipeline.record.archive import Archive, read_checked
from litmus_pipeline.record.events import PictureStored, Redacted
from litmus_pipeline.record.pictures import NO_COPY, file_of


def copy_pictures(archive: Archive) -> None:
    """Make the copies that are missing, and take away those of withheld questions."""
    if not (stored := list(archive.log.events(PictureStored))):
        return
    withheld, events = withheld_pictures(archive), []
    for picture in stored:
        last, path = archive.redactions.get(picture.file), archive.copies / picture.file
        if picture.file in withheld:
            path.unlink(missing_ok=True)
            data, state, reason = b"", NO_COPY, "a question that has this picture is withheld"
        elif last and not last.withheld and path.is_file():
            continue
        else:
            write_whole(path, data := picture_copy(archive, picture))
            state, reason = "", "the lab no longer withholds it" if last and last.withheld else "it was encoded anew"
        if last is None or last.sha256 != sha256(data):
            reason = reason if last else ""
            copy = Redacted(
                file=picture.file, sha256=sha256(data), rules=copies.RULES, costs=True, reason=reason, withheld=state
            )
            events.append(copy)
    archive.append(*events)


def withheld_pictures(archive: Archive) -> set[str]:
    """The file of each picture that a withheld question has ever had, even if another question has it too."""
    studies = withholdings_of(archive).studies.values()
    items = (own.by_id.get(item) for study in studies for own in study.configurations for item in study.items)
    return {file_of(picture) for item in items if item for picture in item.picture_ids}


def picture_copy(archive: Archive, picture: PictureStored) -> bytes:
    """Encoded anew, so that no camera, place, date, comment or preview comes along. It keeps only which way is up."""
    from PIL import ExifTags, Image, JpegImagePlugin

    original, copy = read_checked(archive.root / picture.file, picture.sha256), io.BytesIO()
    with Image.open(io.BytesIO(original)) as image:
        image.load()
        exif = Image.Exif()
        if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in range(2, 9):
            exif[ExifTags.Base.Orientation] = orientation
        image.info = {name: value for name, value in image.info.items() if name == "transparency"}
        quality: dict[str, object] = {"quality": 90}
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            quality = {"qtables": image.quantization, "subsampling": JpegImagePlugin.get_sampling(image)}
        image.save(copy, PurePosixPath(picture.file).suffix[1:], exif=exif.tobytes() if exif else b"", **quality)
    return copy.getvalue()
