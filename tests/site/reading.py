"""A built site, read without a browser."""

import posixpath
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit


@dataclass
class Document:
    size: int
    tags: list = field(default_factory=list)  # each a name and its attributes
    words: list = field(default_factory=list)
    links: list = field(default_factory=list)  # each an address and its text
    unlinked: list = field(default_factory=list)  # the words outside any link

    @property
    def text(self):
        return "".join(self.words)

    def values(self, *attributes):
        return [own[name] for _, own in self.tags for name in attributes if name in own]


class _Reader(HTMLParser):
    def __init__(self, document):
        super().__init__()
        self.document = document
        self.in_link = False

    def handle_starttag(self, tag, attributes):
        self.document.tags.append((tag, dict(attributes)))
        if tag == "a":
            self.document.links.append([dict(attributes).get("href", ""), ""])
            self.in_link = True

    def handle_endtag(self, tag):
        self.in_link = self.in_link and tag != "a"

    def handle_data(self, data):
        if self.cdata_elem != "script":
            self.document.words.append(data)
            if self.in_link:
                self.document.links[-1][1] += data
            else:
                self.document.unlinked.append(data)


def read_pages(site):
    """Every page, by its path in the site."""
    pages = {}
    for path in sorted(site.rglob("*.html")):
        document = pages[path.relative_to(site).as_posix()] = Document(path.stat().st_size)
        _Reader(document).feed(path.read_text(encoding="utf-8"))
    return pages


def resolve(page, address):
    """The path in the site and the anchor to which a page's link leads."""
    parts = urlsplit(address)
    path = posixpath.join(posixpath.dirname(page), unquote(parts.path)) if parts.path else page
    return posixpath.normpath(path), parts.fragment


def broken_links(site, pages):
    """A link from the root counts as broken, as it would be below a sub-path."""
    anchors = {name: set(document.values("id")) for name, document in pages.items()}
    broken = set()
    for name, document in pages.items():
        for address in set(document.values("href", "src")):
            if urlsplit(address).scheme or (name, address) == ("404.html", "/"):  # it is served at any depth
                continue
            path, anchor = resolve(name, address)
            is_there = not path.startswith(("/", "..")) and (site / path).is_file()
            # The viewer finds a call by its anchor, which no element has. `test_numbers` follows those.
            if not is_there or (anchor and not anchor.startswith("c-") and anchor not in anchors[path]):
                broken.add((name, address))
    return sorted(broken)
