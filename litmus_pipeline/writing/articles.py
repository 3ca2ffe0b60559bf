"""The files of a lab's `articles` folder."""

import datetime
import re
from collections.abc import Collection
from pathlib import Path

from pydantic import Field, field_validator

from litmus_pipeline.config.fields import Settings
from litmus_pipeline.config.readers.documents import Document
from litmus_pipeline.config.readers.text import quoted, read_text, unix_lines
from litmus_pipeline.config.readers.yaml_tree import parse_tree
from litmus_pipeline.errors import BadInput, BadSetting, Where
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.writing import ARTICLE_NAME, Article
from litmus_pipeline.writing.static import CARDS, unusable

MOST_BYTES = 200_000

_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)


class FrontMatter(Settings):
    title: str = Field(min_length=1, max_length=300)
    date: datetime.date
    by: str = ""
    summary: str = ""
    image: str = ""
    draft: bool = False

    @field_validator("date", mode="before")
    @classmethod
    def _year_first(cls, value: object) -> datetime.date:
        try:
            return datetime.datetime.fromisoformat(str(value)).date()
        except ValueError:
            raise BadSetting(f"{quoted(value)} is not a date. Write the year first, as in 2026-03-02.") from None


def read_articles(lab: Lab, files: Collection[str], left_out: Collection[Path] = ()) -> list[Article]:
    """Newest first, without drafts. `files` are the lab's own."""
    paths: dict[str, Path] = {}
    for path in sorted((lab.root / "articles").glob("[!._]*")):
        if path.suffix.lower() in (".md", ".markdown") and path not in left_out:
            if not ARTICLE_NAME.fullmatch(path.stem):
                raise BadInput("this name is the page's address. Use up to 80 letters, digits, - and _.", Where(path))
            if (first := paths.setdefault(path.stem.lower(), path)) != path:
                raise BadInput(f"{first.name} would have the same address. Rename one of the two.", Where(path))
    found = (article for path in paths.values() if (article := _article(lab, path, files)))
    return sorted(found, key=lambda article: article.date, reverse=True)


def _article(lab: Lab, path: Path, files: Collection[str]) -> Article | None:
    source = unix_lines(read_text(path))
    if len(source.encode()) > MOST_BYTES:
        raise BadInput(f"an article may hold {MOST_BYTES // 1000} kB. Split it.", Where(path))
    if not (top := _FRONT_MATTER.match(source)) or not isinstance((tree := parse_tree(path, top[1])).value, dict):
        fix = "Begin it with four lines: `---`, `title: ...`, `date: 2026-03-02` and `---`."
        raise BadInput(f"this article has no front matter. {fix}", Where(path, 1))
    document = Document(path, tree)
    front = document.validate(FrontMatter)
    if front.draft:
        return None
    if front.image and (fault := unusable(front.image, files, CARDS)):
        raise BadInput(fault, document.where("image"))
    return Article(
        name=path.stem,
        title=lab.masked(front.title),
        date=front.date,
        text=lab.masked(source[top.end() :]),
        file=f"articles/{path.name}",
        line=top[0].count("\n") + 1,
        by=lab.masked(front.by),
        summary=lab.masked(front.summary),
        image=front.image,
    )
