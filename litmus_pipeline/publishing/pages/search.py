"""The index of the search page: studies, models and their versions, articles, findings, questions and the method."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from litmus_pipeline.kinds.pagekit import Page, StudyView, formats, links
from litmus_pipeline.kinds.pagekit.text import markdown
from litmus_pipeline.publishing.environment import Writer
from litmus_pipeline.publishing.packs import SUFFIX, encoded
from litmus_pipeline.publishing.pages.findings import News
from litmus_pipeline.publishing.viewer.columns import parts
from litmus_pipeline.publishing.viewer.writing import write_pack
from litmus_pipeline.record.writing import Article

if TYPE_CHECKING:
    from litmus_pipeline.publishing.published import Published

_REFERENCE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_SECTION = re.compile(r'<h2 id="([^"]+)"[^>]*>(.*?)</h2>(.*?)(?=<h2 |$)', re.DOTALL)

Versions = Mapping[str, Iterable[tuple[str, str]]]  # by study: each model, with each name that it was served under


class SearchEntry(NamedTuple):
    title: str
    about: str
    path: str
    text: str = ""  # searched too, and shown only around a match


def write_search_index(
    published: "Published", writer: Writer, views: Sequence[StudyView[Any]], news: Sequence[News], versions: Versions
) -> None:
    """Each group has packs of its own, so that a new finding does not rewrite the questions."""
    groups = {
        "lab": [*_studies(views), *_models(views), *_versions(views, versions)],
        "articles": list(_articles(published.articles)),
        "findings": list(_findings(news)),
        **{f"questions.{links.slug(view.name)}": list(_questions(view, writer.paths)) for view in views},
        "pages": list(_reference_pages(writer, published, views)),
    }
    addresses = [
        write_pack(writer, f"/search/{name}.{number}{SUFFIX}", encoded(entries[cut]))
        for name, entries in groups.items()
        for number, cut in enumerate(parts(entries, most_rows=20_000), 1)
    ]
    studies = [(view.title, links.replies(view.name)) for view in views]
    write_pack(writer, f"/search/index{SUFFIX}", encoded({"packs": addresses, "studies": studies}))


def _studies(views: Sequence[StudyView[Any]]) -> Iterator[SearchEntry]:
    for view in views:
        yield SearchEntry(
            view.title, _line("Study", view.study.kind, simulated=view.simulated), view.index, view.study.about
        )


def _models(views: Sequence[StudyView[Any]]) -> Iterator[SearchEntry]:
    simulated = {name for view in views for name in view.simulated}
    for name, member in sorted({name: each for view in views for name, each in view.members.items()}.items()):
        about = _line("Model", member["maker"], member["model_id"], simulated=name in simulated)
        yield SearchEntry(name, about, links.model(name))


def _versions(views: Sequence[StudyView[Any]], versions: Versions) -> Iterator[SearchEntry]:
    for view in views:
        for model, served in sorted(versions[view.name]):
            if served:
                about = _line(f"Version of {model}", view.title, simulated=model in view.simulated)
                yield SearchEntry(served, about, view.replies(model=model, served_model=served, role=None))


def _reference_pages(writer: Writer, published: "Published", views: Sequence[StudyView[Any]]) -> Iterator[SearchEntry]:
    """Each section of the Method page, and each table with what its columns mean."""
    html = writer.rendered(Page(links.METHOD, "method.html", "Method", {"views": views})).decode()
    for anchor, title, text in _SECTION.findall(html.partition("</main>")[0]):
        yield SearchEntry(Markup(title).striptags(), "Method", f"{links.METHOD}#{anchor}", Markup(text).striptags())
    about = "Download every table and raw file, and verify the site: litmus verify, the lab log, fingerprints."
    yield SearchEntry("Data and verification", "Data", links.DATA, about)
    for view in views:
        for table in published.tables(view.name):
            files, columns = view.downloads(table.name), (f"{name}: {text}" for name, text in table.columns.items())
            title, text = files.title.capitalize(), " ".join([table.name, table.description, *columns])
            yield SearchEntry(title, _line("Data", view.title), files.columns, text)


def _articles(articles: Sequence[Article]) -> Iterator[SearchEntry]:
    for article in articles:
        about = _line("Article", formats.day(article.date), article.by)
        yield SearchEntry(article.title, about, article.path, f"{article.summary} {_prose(article.text)}".strip())


def _prose(source: str) -> str:
    """An article's own words, without its markup and its references."""
    return markdown(_REFERENCE.sub(" ", source)).striptags()


def _findings(news: Sequence[News]) -> Iterator[SearchEntry]:
    for each in news:
        finding, label = each.finding, "Withdrawn finding" if each.finding.withdrawn else "Finding"
        about = _line(label, formats.day(finding.day), finding.topic, each.study_title, simulated=each.simulated)
        yield SearchEntry(finding.title, about, each.path, finding.detail)


def _questions(view: StudyView[Any], written: Container[str]) -> Iterator[SearchEntry]:
    for item in view.items.values():
        path = view.item(item.id) if view.item(item.id) in written else view.replies(item=item.id)
        yield SearchEntry(view.question(item.id), _line(view.title, item.id, simulated=view.simulated), path)


def _line(*facts: str | None, simulated: object = False) -> str:
    return " · ".join(filter(None, [*facts, "simulated" if simulated else None]))
