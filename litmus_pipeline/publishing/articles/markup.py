"""An article's Markdown, with a place for each reference. HTML in it stays text."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from litmus_pipeline.config.readers.text import quoted
from litmus_pipeline.errors import BadInput, Where
from litmus_pipeline.publishing.articles.references import Reference, read_reference
from litmus_pipeline.record.writing import Article
from litmus_pipeline.writing.static import PICTURES, unusable

_LONGEST_REFERENCE = 1000


def _reference_rule(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("{{", state.pos):
        return False
    end = state.src.find("}}", state.pos, min(state.posMax, state.pos + _LONGEST_REFERENCE))
    is_closed = end >= 0 and state.src.find("{{", state.pos + 2, end) < 0
    if not silent:
        token = state.push("reference", "", 0)
        token.content = state.src[state.pos + 2 : end] if is_closed else ""
        token.meta = {"closed": is_closed, "at": state.pos}
    state.pos = end + 2 if is_closed else state.pos + 2
    return True


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.push("reference", _reference_rule)
_MARKDOWN.add_render_rule(
    "table_open", lambda *_: '<div class="scroll" tabindex="0" role="group" aria-label="Table"><table>'
)
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div>")


class Body:
    """A parsed article. `files` are the lab's own, which alone it may show as pictures."""

    def __init__(self, article: Article, lab: Path, files: Collection[str]) -> None:
        self.references: list[Reference] = []
        self._article, self._path, self._files = article, lab / article.file, files
        self._tokens = _MARKDOWN.parse(article.text)
        self._places: list[Token] = []
        for before, inline, after in zip(self._tokens, self._tokens[1:], self._tokens[2:], strict=False):
            if inline.type == "inline" and self._read(inline, in_paragraph=before.type == "paragraph_open"):
                before.hidden = after.hidden = True
        self._lower_headings()

    def html(self, embeds: Sequence[str]) -> Markup:
        """`embeds` has the HTML of each reference."""
        for token, embed in zip(self._places, embeds, strict=True):
            token.type, token.content = "html_inline", embed
        return Markup(_MARKDOWN.renderer.render(self._tokens, _MARKDOWN.options, {}))

    def opening(self, numbers: Sequence[str]) -> str:
        """The first paragraph as plain text. `numbers` has the text of each reference."""
        texts = {id(token): text for token, text in zip(self._places, numbers, strict=True)}
        for before, inline in pairwise(self._tokens):
            if before.type == "paragraph_open" and not before.hidden:
                parts = (texts.get(id(each), _plain(each)) for each in inline.children or ())
                if text := "".join(parts).strip():
                    return text
        return ""

    def _read(self, inline: Token, *, in_paragraph: bool) -> bool:
        """Take in the references and pictures of a run of text. Returns whether it holds only blocks."""
        children, in_link = inline.children or [], False
        first_line = self._article.line + (inline.map[0] if inline.map else 0)
        blocks: list[Reference] = []
        for token in children:
            in_link = token.type == "link_open" or (in_link and token.type != "link_close")
            if token.type == "image":
                self._read_picture(token, Where(self._path, first_line))
            if token.type != "reference":
                continue
            where = Where(self._path, first_line + inline.content.count("\n", 0, token.meta["at"]))
            if not token.meta["closed"]:
                raise BadInput(
                    "this {{ is never closed. End the reference with }}, or write \\{{ to show braces.", where
                )
            reference = read_reference(token.content, self._article.date, where)
            if in_link:
                reference.refuse("a reference brings its own link. Move it out of this one.")
            blocks += [reference] * (reference.what != "number")
            self.references.append(reference)
            self._places.append(token)
        if blocks and not (in_paragraph and sum(each.type != "softbreak" for each in children) == len(blocks)):
            blocks[0].refuse(f"a {blocks[0].what} stands in a paragraph of its own. Put an empty line around it.")
        return bool(blocks)

    def _read_picture(self, token: Token, where: Where) -> None:
        address = unquote(str(token.attrs["src"]))
        if ":" in address or address.startswith("//"):
            raise BadInput(f"a page loads nothing from elsewhere. Put {quoted(address)} in static/.", where)
        name = address.removeprefix("../").removeprefix("/").removeprefix("static/")
        if fault := unusable(name, self._files, PICTURES):
            raise BadInput(fault, where)
        if not token.content.strip() or "{{" in token.content:
            raise BadInput("say in plain words what this picture shows, as in ![A map of Europe](map.png).", where)
        token.attrs["src"] = f"/{name}"

    def _lower_headings(self) -> None:
        """The title is the page's first heading. The rest follow it, and skip no level."""
        above: list[str] = []
        for token in self._tokens:
            if token.type == "heading_open":
                above = [*(tag for tag in above if tag < token.tag), token.tag]
            if token.type in ("heading_open", "heading_close"):
                token.tag = f"h{min(6, len(above) + 1)}"


def _plain(token: Token) -> str:
    return token.content if token.type in ("text", "code_inline") else " " * token.type.endswith("break")
