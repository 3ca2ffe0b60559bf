"""The search of a finished site for withheld texts and keys, before it replaces the last one."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from litmus_pipeline.common.cache import PACKAGE, TOP_FOLDERS, Cache
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate.remaining import some_of
from litmus_pipeline.gate.texts import Wording, found_in, strings_in, words_of
from litmus_pipeline.gate.withholdings import withholdings_of
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Sealed
from litmus_pipeline.record.types import Record
from litmus_pipeline.record.writing import logged_writing
from litmus_pipeline.redaction.masking import is_ordinary

_PIECE = re.compile(r"^raw/|(\.\d+)?\.gz$")
_SCRIPT = re.compile(r"(?<!\.pack)\.js$|\.css$")
_UNCHANGED = "The site was left as it was."
_A_BUG = f"{_UNCHANGED} This is a bug in Litmus or in the study's kind. Please report it."


class _LastSearch(Struct):
    """Texts are named by their place among those that are sought."""

    files: dict[str, str] = {}  # the fingerprint of each file that has been searched
    hits: dict[str, list[int]] = {}  # by file
    sources: dict[int, str] = {}  # for each text that was found: a file that may hold it; empty for Litmus itself


def search_site(lab: Lab, files: Mapping[str, str], text_of: Callable[[str], str]) -> list[str]:
    """Raise `CheckFailed` if a key or a withheld text has got through the gate. `files` are the manifest's.

    A text may stand in another reply, the lab's own writing or the log, and so in the tables and pages that show those.
    That is returned as a note. Files that passed the last search are not read again, unless something new is sought.
    """
    search = _SiteSearch(lab, files, text_of)
    return search.run() if search.keys or search.wordings else []


class _SiteSearch:
    def __init__(self, lab: Lab, files: Mapping[str, str], text_of: Callable[[str], str]) -> None:
        self._lab, self._files, self._text_of = lab, files, text_of
        self._withholdings = withholdings_of(lab.archive)
        self.wordings = list(self._withholdings.sought)
        # A local server's dummy key, such as `lm-studio`, may well be its route's name too.
        names = " ".join([*lab.settings.routes, *lab.settings.models])
        routes = ((route, key) for route in lab.settings.routes if (key := lab.key(route)))
        self.keys = {route: key for route, key in routes if not is_ordinary(key) and key not in names}

    def run(self) -> list[str]:
        cache, inputs = Cache(self._lab.cache), [self._withholdings.key, self.keys]
        last = cache.get("search of the site", inputs, _LastSearch) or _LastSearch()
        unchanged = {name for name, digest in self._files.items() if last.files.get(name) == digest}
        new = {name: found for name in self._files if name not in unchanged and (found := self._search(name))}
        hits = {name: found for name, found in last.hits.items() if name in unchanged} | new
        sources, notes = {}, []
        for number in sorted({number for found in hits.values() for number in found}):
            wording, holding = self.wordings[number], [name for name, found in hits.items() if number in found]
            source = last.sources.get(number)
            sources[number] = source if source == "" or source in unchanged else self._source(wording, holding)
            if places := [place for name in holding if name in new for place in self._places(name, wording)]:
                notes.append(f"The text of {self._named(wording)} also stands in: {some_of(places)}.")
        cache.put("search of the site", inputs, _LastSearch(dict(self._files), hits, sources))
        return notes

    def _search(self, name: str) -> list[int]:
        """The texts that a file holds. No setting or request may hold any, and no file may hold a key."""
        text = self._text_of(name)
        if route := next((route for route, key in self.keys.items() if key in text), None):
            raise CheckFailed(
                f"{name}: this file holds the key of route {route!r}. {_UNCHANGED} Take the key out of the lab's own "
                "files, or withhold the reply or question that holds it, or replace it with a new key."
            )
        found = found_in(text, self.wordings) if self.wordings else []
        if found and name.startswith("raw/config/"):
            raise CheckFailed(f"{name}: this configuration holds the text of {self._named(found[0])}. {_A_BUG}")
        for line, record in enumerate(self._records(name) if found else (), start=1):
            for wording in found_in("\0".join(text for _, text in strings_in(record.request)), found):
                raise CheckFailed(f"{name}:{line}: this request holds the text of {self._named(wording)}. {_A_BUG}")
        return [self.wordings.index(wording) for wording in found]

    def _source(self, wording: Wording, holding: list[str]) -> str:
        """A file that may hold the text, and so explains why others do. Those that do hold it are tried first."""
        for name in dict.fromkeys([*holding, *self._files]):
            if next(self._places(name, wording), None) or (name in holding and _SCRIPT.search(name)):
                return name
        own = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html"), *(TOP_FOLDERS / "dbt" / "models").rglob("*.*")]
        if any(wording.is_in(path.read_text("utf-8")) for path in own):
            return ""
        first = min(holding, key=lambda name: not name.startswith(("raw/", "data/")))
        raise CheckFailed(f"{first}: this file holds the text of {self._named(wording)}. {_A_BUG}")

    def _places(self, name: str, wording: Wording) -> Iterator[str]:
        """The replies, writing or lines of the log in a file that hold the text, which the gate leaves as they are."""
        is_written = name.startswith(("raw/log.", "raw/authored/")) or name in self._own_files
        if is_written and _has_words(self._text_of(name), wording):
            yield "the lab's articles or notes" if name.startswith("raw/authored/") else name
        for record in self._records(name):
            if not record.withheld and any(_has_words(attempt.body, wording) for attempt in record.attempts):
                yield f"call {record.slot.id} of study {record.slot.study}"

    def _records(self, name: str) -> list[Record]:
        sealed = self._segments.get(_PIECE.sub("", name)) if name.startswith("raw/runs/") else None
        return self._lab.archive.copy(sealed) if sealed else []

    def _named(self, wording: Wording) -> str:
        return f"the withheld {self._withholdings.sought[wording].name}"

    @cached_property
    def _segments(self) -> dict[str, Sealed]:
        return {sealed.file: sealed for sealed in self._lab.archive.log.events(Sealed)}

    @cached_property
    def _own_files(self) -> Mapping[str, str]:
        return logged_writing(self._lab.archive).files


def _has_words(text: str, wording: Wording) -> bool:
    """Whatever the punctuation, since reading a reply or rendering an article can drop some."""
    if not wording.may_be_in(text.lower()):
        return False
    return wording.is_in(text) or " ".join(words_of(wording.text)) in " ".join(words_of(re.sub(r"\\+[nrt]", " ", text)))
