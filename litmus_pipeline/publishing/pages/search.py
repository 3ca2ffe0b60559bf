"""The search across studies, models and questions. Its index is a script, since a page on disk cannot fetch."""

import json
from collections.abc import Container, Iterator, Sequence
from typing import Any

from litmus_pipeline.kinds.pagekit import StudyView, links
from litmus_pipeline.kinds.pagekit.text import clip

PATH = "/static/search-index.js"


def search_index(views: Sequence[StudyView[Any]], written: Container[str]) -> bytes:
    return f"const SEARCH_INDEX = {json.dumps(list(_entries(views, written)), separators=(',', ':'))};\n".encode()


def _entries(views: Sequence[StudyView[Any]], written: Container[str]) -> Iterator[tuple[str, str, str]]:
    """A title, a line about it, and a path."""
    for view in views:
        yield view.title, f"Study · {view.study.kind}{_label(view.simulated)}", view.index
    simulated = {name for view in views for name in view.simulated}
    for name, member in sorted({name: each for view in views for name, each in view.members.items()}.items()):
        yield (
            name,
            " · ".join(filter(None, ["Model", member["maker"], member["model_id"]])) + _label(name in simulated),
            links.model(name),
        )
    for view in views:
        for item in view.items.values():
            path = view.item(item.id)
            about = f"{view.title} · {item.id}{_label(view.simulated)}"
            yield clip(item.text, 400), about, path if path in written else view.index


def _label(simulated: object) -> str:
    return " · simulated" if simulated else ""
