"""The lab's articles, and the page that lists them."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from litmus_pipeline.kinds.pagekit import Page, StudyView, paged
from litmus_pipeline.kinds.pagekit.text import clip
from litmus_pipeline.publishing.articles.checking import refuse_the_future
from litmus_pipeline.publishing.articles.embeds import Embed, Embeds
from litmus_pipeline.publishing.articles.markup import Body
from litmus_pipeline.publishing.articles.past import StudyAsOf
from litmus_pipeline.publishing.articles.references import Reference
from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.record.writing import Article

PATH = "/articles.html"


class ArticleSource(NamedTuple):
    """A reference, as the list below its article gives it."""

    anchor: str
    reference: Reference
    embed: Embed
    past: StudyAsOf
    view: StudyView[Any]  # of today


class ArticlePage(NamedTuple):
    article: Article
    html: Markup
    summary: str
    sources: list[ArticleSource]

    @property
    def simulated(self) -> bool:
        return any(source.embed.simulated for source in self.sources)

    @property
    def dropped(self) -> list[Dropped]:
        """The runs that its references count, and that have been dropped since."""
        return list(dict.fromkeys(event for source in self.sources for event in source.past.dropped_since))


def written_articles(published: Published, env: Environment, views: Sequence[StudyView[Any]]) -> list[ArticlePage]:
    """Newest first. Raises `BadInput` for a reference that does not resolve."""
    lab, by_name = published.lab_folder or Path(), {view.name: view for view in views}
    bodies = [Body(article, lab, published.writing.files) for article in published.articles]
    wanted = [[(f"embed-{n}", each) for n, each in enumerate(body.references, 1)] for body in bodies]
    if not bodies:
        return []
    for reference in (each for body in bodies for each in body.references if published.lab_folder):
        refuse_the_future(reference, published.archive.log.clock().astimezone(UTC).date())
    embeds = Embeds(published, env, (each for own in wanted for each in own))
    macros: Any = env.get_template("embeds.html").module
    found = []
    for article, body, own in zip(published.articles, bodies, wanted, strict=True):
        sources = [ArticleSource(at, ref, embeds.of(at, ref), embeds.past(ref), by_name[ref.study]) for at, ref in own]
        summary = article.summary or clip(body.opening([source.embed.text for source in sources]), 300)
        html = body.html([str(macros.placed(source, number)) for number, source in enumerate(sources, 1)])
        found.append(ArticlePage(article, html, summary, sources))
    return found


def article_pages(articles: Sequence[ArticlePage]) -> Iterator[Page]:
    for each in articles:
        yield Page(each.article.path, "article.html", each.article.title, {"written": each})
    for part in paged(PATH, articles, 100) if articles else ():
        yield Page(part.path, "articles.html", "Articles", {"part": part})
