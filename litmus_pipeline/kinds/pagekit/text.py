"""Words on a page. Whoever wrote them, they never become markup of their own."""

from collections.abc import Iterable
from itertools import pairwise

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from litmus_pipeline.kinds.pagekit.reply_markdown import reply_markdown
from litmus_pipeline.reading import OTHER

# No images: a page makes no outside request.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_TONES = {"YES": "yes", "NO": "no", "OTHER": "other", "PASS": "yes", "FAIL": "no", "ERROR": "gap", "UNSENT": "gap"}


def markdown(source: str) -> Markup:
    """The lab's own texts. Their headings go below the page's."""
    tokens = _MARKDOWN.parse(source)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + 2)}"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def opening(source: str) -> Markup:
    """The first paragraph of a Markdown text."""
    tokens = _MARKDOWN.parse(source)
    first = next((inline for before, inline in pairwise(tokens) if before.type == "paragraph_open"), None)
    return Markup(_MARKDOWN.renderInline(first.content) if first else "")


def highlight(text: str, yellow: Iterable[str | None] = (), grey: Iterable[str | None] = ()) -> Markup:
    """`text` with the first occurrence of each quote marked. Yellow wins where the two overlap."""
    spans = [
        (start, start + len(quote), tone)
        for tone, quotes in (("yellow", yellow), ("grey", grey))
        for quote in quotes
        if quote and (start := text.find(quote)) >= 0
    ]
    edges = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    pieces = []
    for left, right in pairwise(edges):
        marked = next((tone for start, end, tone in spans if start <= left < end), None)
        piece = escape(text[left:right])
        pieces.append(Markup('<mark class="{}">{}</mark>').format(marked, piece) if marked else piece)
    return Markup().join(pieces)


def clip(text: str, length: int = 120) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def tone(answer: str | None) -> str:
    """The colour and symbol that an answer has throughout the site."""
    return (
        "gap" if answer is None else "other" if answer.startswith(f"{OTHER}: ") else _TONES.get(answer.upper(), "plain")
    )


def with_reason(answer: str | None, reason: str | None) -> str | None:
    """An answer as pages name it: `OTHER: refused`."""
    return f"{answer}: {reason}" if reason else answer


FILTERS = (markdown, reply_markdown, opening, highlight, clip, tone, with_reason)
