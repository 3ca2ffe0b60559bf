"""The pages that several kinds share: the comparisons behind a board, and judges against labels."""

from collections.abc import Callable, Iterator
from typing import Any

from litmus_pipeline.kinds.pagekit.page import Page, paged
from litmus_pipeline.kinds.pagekit.tables import Row
from litmus_pipeline.kinds.pagekit.view import StudyView

_ROWS_A_PAGE = 600


def comparison_pages(view: StudyView[Any], unit: str, scale: float = 1, places: int = 1) -> Iterator[Page]:
    """From the table `comparisons`. A difference times `scale` is in `unit`."""
    for part in paged(view.path("comparisons"), view.table("comparisons"), _ROWS_A_PAGE):
        yield view.page(part.path, "comparisons.html", "Comparisons", part=part, unit=unit, scale=scale, places=places)


def label_pages(
    view: StudyView[Any], whose: str, behind: Callable[[Row], str] | None = None, label: Callable[[str], str] = str
) -> Iterator[Page]:
    """From the tables `accuracy`, `calibration` and `labellers`. `whose` is "The judges" or "The script".

    `behind` links a row of `calibration` to the replies that it counts, and `label` gives a field's name.
    """
    for part in paged(view.path("labels"), view.table("calibration"), _ROWS_A_PAGE) if label_section(view) else ():
        title = f"{whose} against the labels"
        yield view.page(part.path, "calibration.html", title, part=part, whose=whose, behind=behind, label=label)


def label_section(view: StudyView[Any]) -> list[tuple[str, str]]:
    return [("Labels", view.path("labels"))] if view.study.labels else []
