"""One study's share of a record, which is what a release holds."""

from pathlib import Path

from msgspec.structs import replace

from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import (
    Authored,
    Configured,
    Event,
    Omitted,
    PictureStored,
    Redacted,
    Run,
    Timestamped,
)
from litmus_pipeline.record.log import Log


class StudyArchive(Archive):
    """An archive in which every entry stands as `Omitted`, unless it bears on the study or the lab's configuration.

    Entries keep their places and their heads.
    """

    def __init__(self, root: Path, copies: Path, study: str) -> None:
        self.study = study
        super().__init__(root, copies)

    def refresh(self) -> None:
        """The log is read once, as it stands when the archive is opened."""
        if not self._seen:
            _keep_only(self.study, self.log, self._pictures())
            super().refresh()

    def _pictures(self) -> set[str]:
        """The files of the pictures that the study's published configurations name."""
        if not (files := [event.file for event in self.log.events(PictureStored)]):
            return set()
        whole = Archive(self.root, self.copies)
        configs = b"".join(whole.config(event.sha256) for event in whole.configs[self.study])
        return {file for file in files if file.rpartition("/")[2].encode() in configs}


def _keep_only(study: str, log: Log, pictures: set[str]) -> None:
    runs, files = set[str](), set(pictures)

    def is_kept(event: Event) -> bool:
        match event:
            case Timestamped():
                return True
            case Authored() | Omitted():
                return False
            case Configured():
                return event.study in (study, "")
            case Redacted() | PictureStored():
                return event.file in files
        return getattr(event, "study", None) == study or getattr(event, "run", None) in runs

    for place, entry in enumerate(log.entries):
        if not is_kept(event := entry.what):
            log.entries[place] = replace(entry, what=Omitted(sha256=log.heads[place]))
        elif isinstance(event, Run):
            runs.add(event.id)
        elif file := getattr(event, "file", None):
            files.add(file)
