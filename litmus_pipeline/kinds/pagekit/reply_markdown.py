"""A model's Markdown as HTML, by the rules that the viewer follows in the browser (`scripts/markdown.js`)."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


_PARSER = _Parser("js-default", {"breaks": True}).disable("image")
_WORDS = ("text", "code_inline", "code_block", "fence")
_AROUND_WORDS = {"text": "{}", "code_inline": "<code>{}</code>"}
# A reply's headings are not the page's, so they stay out of its outline.
_TAGS = {
    "heading_open": '<p class="heading">',
    "heading_close": "</p>\n",
    "table_open": '<div class="scroll" tabindex="0" role="group" aria-label="A table in the reply"><table>\n',
    "table_close": "</table></div>\n",
}


def reply_markdown(source: str, yellow: Iterable[str | None] = (), grey: Iterable[str | None] = ()) -> Markup:
    """HTML stays text, no image loads, and only web and mail addresses become links.

    The first occurrence of each quote is marked, whatever Markdown it runs through. Yellow wins over grey.
    """
    blocks = _PARSER.parse(source)
    tones = iter(_tones(_words(blocks), {"grey": grey, "yellow": yellow}))
    for token in _flat(blocks):
        if token.type in _WORDS:
            html = _marked(token.content, tones)
            _set_html(token, _AROUND_WORDS.get(token.type, "<pre><code>{}</code></pre>\n").format(html))
        elif token.type in _TAGS:
            _set_html(token, _TAGS[token.type])
        elif token.type == "link_open":
            token.attrSet("rel", "nofollow noreferrer ugc")
    return Markup(f'<div class="markdown">{_PARSER.renderer.render(blocks, _PARSER.options, {})}</div>')


def _flat(blocks: Sequence[Token]) -> Iterator[Token]:
    return (token for block in blocks for token in block.children or [block])


def _words(blocks: Sequence[Token]) -> str:
    return "".join(token.content for token in _flat(blocks) if token.type in _WORDS)


def _tones(words: str, quotes: dict[str, Iterable[str | None]]) -> list[str]:
    """The tone of each character. Quotes are matched by their letters and digits, which rendering leaves alone."""
    tones = [""] * len(words)
    if wanted := [(tone, quote) for tone, each in quotes.items() for quote in each if quote]:
        places = [place for place, character in enumerate(words) if character.isalnum()]
        letters = "".join(words[place] for place in places)
        for tone, quote in wanted:
            needle = "".join(filter(str.isalnum, _words(_PARSER.parse(quote))))
            if needle and (at := letters.find(needle)) >= 0:
                start, end = places[at], places[at + len(needle) - 1] + 1
                tones[start:end] = [tone] * (end - start)
    return tones


def _marked(text: str, tones: Iterator[str]) -> str:
    pieces, start = [], 0
    for tone, stretch in groupby([next(tones) for _ in text]):
        end = start + len(list(stretch))
        piece, start = escape(text[start:end]), end
        pieces.append(f'<mark class="{tone}">{piece}</mark>' if tone else str(piece))
    return "".join(pieces)


def _set_html(token: Token, html: str) -> None:
    token.type, token.content = "html_inline", html
