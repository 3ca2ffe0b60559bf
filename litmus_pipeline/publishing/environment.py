"""Jinja, set up for the site, and the writing of pages."""

import json
from pathlib import Path
from typing import Any, cast

from jinja2 import ChoiceLoader, Environment, FileSystemBytecodeCache, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup
from platformdirs import user_cache_path

from litmus_pipeline.common.cache import code_fingerprint
from litmus_pipeline.common.version import VERSION
from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.kinds.pagekit import comparisons, formats, hosts, links, releases, results, tables, text, trends
from litmus_pipeline.kinds.pagekit.page import Fragment, Page
from litmus_pipeline.kinds.pagekit.text import clip, markdown, opening
from litmus_pipeline.publishing import look
from litmus_pipeline.reading import RULES_VERSION

PACKAGE = Path(__file__).parent
MOST_BYTES = 1_000_000
_OF_A_DICT = frozenset(dir(dict))


_WHAT_A_LAB_DOES = (
    "We put the same questions to many language models, keep every reply, "
    "and publish numbers that anyone can recompute."
)


class Identity:
    def __init__(self, profile: Profile) -> None:
        self._url = profile.url
        self.opening = opening(profile.about) or opening(_WHAT_A_LAB_DOES)
        self.description = clip(self.opening.striptags(), 200)
        self.disclaimer = markdown(profile.disclaimer)
        self.shades = look.shades(profile.accent) if profile.accent else None
        self.card = f"/{profile.social_card}" if profile.social_card else look.CARD

    def address(self, path: str, page: str) -> str:
        """Absolute if the lab gives its address, and otherwise relative to the page."""
        return self._url.rstrip("/") + str(path) if self._url else "../" * (page.count("/") - 1) + str(path)[1:]


class QuoteLimit:
    """How much of each quoted text a page may show. It shrinks while a page that came out too large is made again."""

    share = 1.0

    def __call__(self, limit: int) -> int:
        return max(1, int(limit * self.share))


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Jinja looks up `row.model` as an attribute first, and that failure is the slowest part of a long table."""
        if type(obj) is dict and attribute in obj and attribute not in _OF_A_DICT:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _compact_json(value: object, **options: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False, **options)


def _bytecode_cache() -> FileSystemBytecodeCache:
    """Jinja compiles a template again if its text has changed, but not if Jinja or these settings have."""
    (folder := user_cache_path("litmus") / "templates" / code_fingerprint()[:16]).mkdir(parents=True, exist_ok=True)
    return FileSystemBytecodeCache(str(folder))


def environment(profile: Profile, head: str, *, has_articles: bool = False) -> Environment:
    kinds = {name: FileSystemLoader(kind_named(name).folder / "templates") for name in KIND_NAMES}
    env = _Environment(
        loader=ChoiceLoader([FileSystemLoader(PACKAGE / "templates"), PrefixLoader(kinds)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )

    def show(fragment: Fragment) -> Markup:
        return Markup(env.get_template(fragment.template).render(fragment.context))

    env.policies["json.dumps_function"] = _compact_json
    for function in (*formats.FILTERS, *text.FILTERS, links.slug, tables.extent, tables.filter_values):
        env.filters[function.__name__] = function
    env.globals.update(
        lab=profile,
        head=head,
        version=VERSION,
        reading_rules=RULES_VERSION,
        links=links,
        show=show,
        quote_limit=QuoteLimit(),
    )
    env.globals.update(num=tables.NumberHeading, Choice=tables.Choice, Toggle=tables.Toggle)
    env.globals.update(results=results, comparisons=comparisons, trends=trends, releases=releases, hosts=hosts)
    env.globals.update(has_articles=has_articles, identity=Identity(profile))
    env.globals["editor"] = env.get_template("editor.html").module
    env.globals["ui"] = env.get_template("ui.html").module
    env.globals["tables"] = env.get_template("result_tables.html").module
    return env


class Writer:
    """Writes a site's files, and remembers their paths."""

    def __init__(self, env: Environment, out: Path) -> None:
        self.env = env
        self.out = out
        self.paths: set[str] = set()
        self._folders: set[str] = set()

    def page(self, page: Page) -> None:
        self.file(page.path, self.rendered(page))

    def rendered(self, page: Page) -> bytes:
        template, limit = self.env.get_template(page.template), cast(QuoteLimit, self.env.globals["quote_limit"])
        for limit.share in (1, 1 / 4, 1 / 16, 1 / 64):
            data = links.relative(template.render(page.context, page=page), page.path).encode()
            if len(data) <= MOST_BYTES:
                break
        limit.share = 1
        return data

    def file(self, path: str, data: bytes) -> None:
        self.claim(path).write_bytes(data)

    def claim(self, path: str) -> Path:
        """The place for a new file, in a folder that exists."""
        if path in self.paths:
            raise ValueError(f"two pages have the path {path}")
        self.paths.add(path)
        target = self.out / path.lstrip("/")
        if (folder := path.rpartition("/")[0]) not in self._folders:
            target.parent.mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        return target
