"""Findings as readers meet them, on pages and in the feed."""

import re
from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from litmus_pipeline.kinds.pagekit import Page, StudyView, formats, links, paged
from litmus_pipeline.record.events import Finding

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published


class News(NamedTuple):
    finding: Finding
    at: datetime  # when it was logged, or withdrawn
    study_title: str
    path: str  # where to read on
    simulated: bool
    reread: bool = False  # undone by a new reading of the same replies


def latest_news(published: "Published", views: Sequence[StudyView[Any]], written: Container[str]) -> list[News]:
    """Newest first. A withdrawal is news on the day that it was logged."""
    by_name = {view.name: view for view in views}
    news = []
    for finding, at, reread in published.findings:
        view = by_name[finding.study]
        path = view.item(finding.item) if finding.item and view.item(finding.item) in written else view.index
        if finding.topic == "release" and view.has_releases:
            path = f"{view.path('releases')}#{finding.key}"
        elif view.edition_days:  # one that is withdrawn has no page of its own
            path = view.path("shifts", finding.key) if finding.key in view.findings else view.path("shifts")
        else:
            path = view.hook("finding_path", finding) or path
        simulated = finding.model in view.simulated if finding.model else bool(view.simulated)
        detail = re.sub(rf"(?<![\w-]){finding.day}(?![\w-])", formats.day(finding.day), finding.detail)
        news.append(News(replace(finding, detail=detail), at, view.title, path, simulated, reread))
    return sorted(news, key=_prominence, reverse=True)


def _prominence(news: News) -> tuple[object, ...]:
    finding = news.finding
    # On one day shifts come first, and a whole model's must not sink below those on single questions.
    return news.at.date() if finding.withdrawn else finding.day, finding.topic == "shift", not finding.item


def findings_pages(news: Sequence[News]) -> Iterator[Page]:
    rows = [
        {"news": each, "study": each.study_title, "topic": each.finding.topic, "model": each.finding.model}
        for each in news
    ]
    for part in paged(links.FINDINGS, rows):
        yield Page(part.path, "findings.html", "Findings", {"part": part})
