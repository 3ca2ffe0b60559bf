"""The pages that a study of any kind has, beside those of its kind."""

from collections.abc import Iterator
from typing import Any

from litmus_pipeline.kinds.pagekit import Page, StudyView, hosts, links, paged, releases, results, sources, trends


def study_pages(view: StudyView[Any]) -> Iterator[Page]:
    yield from view.hook("pages") or _shared_results(view)
    yield from results.split_pages(view)
    for part in (trends, releases, hosts, sources):
        yield from part.pages(view)
    yield view.page(view.path("method"), "study_method.html", "Method")
    yield view.page(links.data(view.name), "study_data.html", "Data", tables=view.tables_with_rows)
    for runs in paged(view.path("runs"), view.table("runs")[::-1], 500):
        yield view.page(runs.path, "runs.html", "Runs", part=runs)
    for changes in paged(view.path("amendments"), view.history.amendments, 20):
        yield view.page(changes.path, "amendments.html", "Amendments", part=changes)


def _shared_results(view: StudyView[Any]) -> Iterator[Page]:
    """For a kind with no pages of its own."""
    yield view.page(view.index, "results.html", view.title)
