"""The pages about the lab as a whole, and about each of its models."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit import Page, Row, StudyView, grouped, links, paged
from litmus_pipeline.publishing import look
from litmus_pipeline.publishing.articles.checking import check_notes
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.pages.articles import article_pages, written_articles
from litmus_pipeline.publishing.pages.feed import feed
from litmus_pipeline.publishing.pages.findings import News, findings_pages
from litmus_pipeline.publishing.pages.front import front_page

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published

MODEL_FINDINGS = 10


def write_lab(published: "Published", writer: Writer, views: Sequence[StudyView[Any]], news: Sequence[News]) -> None:
    """The lab's pages and its feed. Every study's pages must be written first."""
    profile = published.profile
    _check_notes(published, views)
    articles = written_articles(published, writer.env, views)
    writer.page(front_page(profile, views, news, articles))
    for page in chain(
        lab_pages(profile, views), article_pages(articles), model_pages(views, news), findings_pages(news)
    ):
        writer.page(page)
    writer.file(links.NOT_FOUND, writer.env.get_template("404.html").render().encode())
    writer.file(links.FEED, feed(profile, published.archive.log, news, articles))
    if not profile.social_card:
        writer.file(look.CARD, look.social_card(profile.accent))


def _check_notes(published: "Published", views: Sequence[StudyView[Any]]) -> None:
    wanted = [note.call for note in published.writing.notes if note.call]
    rows = published.query("select study, id from facts.calls where id in ?", [wanted]) if wanted else []
    calls = {(row["study"], row["id"]) for row in rows}
    models = {view.name: view.members.keys() for view in views}
    lab = published.lab_folder or Path()
    check_notes(published.writing, lab, published.studies, models, lambda study, call: (study, call) in calls)


def lab_pages(profile: Profile, views: Sequence[StudyView[Any]]) -> Iterator[Page]:
    yield Page(links.METHOD, "method.html", "Method", {"views": views})
    tables = {view.name: view.tables_with_rows for view in views}
    yield Page(links.DATA, "data.html", "Data and verification", {"views": views, "tables": tables})
    yield Page(links.SEARCH, "search.html", "Search", {"views": views})
    if profile.submissions:
        yield Page(links.SUBMIT, "submit.html", "Submit a question")


def model_pages(views: Sequence[StudyView[Any]], news: Sequence[News]) -> Iterator[Page]:
    places: list[Row] = [
        {"view": view, "model": name, "member": each, "was_asked": view.was_asked(name, each["model_id"])}
        for view in views
        for name, each in view.members.items()
    ]
    by_name, rows = grouped(places, "model"), []
    succession = sorted({(place["member"]["succeeds"] or "", place["model"]) for place in places})
    for name, own in sorted(by_name.items()):
        place = max(reversed(own), key=lambda place: (not place["member"]["retired"], place["was_asked"]))
        rows.append(
            {
                "model": name,
                "member": place["member"],
                "maker": place["member"]["maker"],
                "views": [place["view"] for place in own],
                "simulated": any(name in place["view"].simulated for place in own),
                "retired": place["member"]["retired"],
                "was_asked": place["was_asked"],
                "predecessors": [old for old, new in succession if new == name and old in by_name],
                "successors": [new for old, new in succession if old == name],
            }
        )
        found = [each for each in news if each.finding.model == name]
        context = {
            **rows[-1],
            "news": found[:MODEL_FINDINGS],
            "findings": len(found),
            "notes": own[0]["view"].published.notes_on("", model=name),
        }
        yield Page(links.model(name), "model.html", name, context)
    for part in paged(links.MODELS, rows):
        yield Page(part.path, "models.html", "Models", {"part": part})
