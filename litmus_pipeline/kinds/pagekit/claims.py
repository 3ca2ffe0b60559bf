"""The page that sets judges, or the reading script, against labels."""

from collections.abc import Callable, Iterator
from typing import Any

from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.tables import Row
from litmus_pipeline.kinds.pagekit.view import StudyView

_ROWS_A_PAGE = 600


def label_pages(
    view: StudyView[Any], whose: str, behind: Callable[[Row], str] | None = None, label: Callable[[str], str] = str
) -> Iterator[Page]:
    """From the tables `accuracy`, `calibration` and `labellers`. `whose` is "The judges" or "The script".

    `behind` links a row of `calibration` to the replies that it counts, and `label` gives a field's name.
    """
    for part in paged(view.path("labels"), view.table("calibration"), _ROWS_A_PAGE) if label_section(view) else ():
        title = f"{whose} against the labels"
        yield view.page(part.path, "calibration.html", title, part=part, whose=whose, behind=behind, label=label)


def label_section(view: StudyView[Any]) -> list[tuple[str, ...]]:
    return [("Labels", view.path("labels"), "Method")] if view.study.labels else []
