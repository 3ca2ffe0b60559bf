"""The sources that a provider reports for a reply. An address is a model's text, and is never fetched."""

import ipaddress
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec

from litmus_pipeline.record.types import Json, Record
from litmus_pipeline.routes.base import Citation, Reading
from litmus_pipeline.routes.bodies import string

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# Browsers read a backslash as a slash and skip blanks, so such an address could lead to another host than it shows.
_WEB_ADDRESS = re.compile(r"(?i)https?://[^\s\\/?#]+([/?#].*)?")


def citations_in(sources: Iterable[Json]) -> list[Citation]:
    """From objects with a `url` and a `title`, in the provider's order."""
    return [Citation(url, string(each.get("title")) or None) for each in sources if (url := string(each.get("url")))]


def could_search(record: Record) -> bool:
    """Whether the study turned search on for this call. Nothing else can put `tools` in a request."""
    return "tools" in record.request


def citations_json(record: Record, reading: Reading) -> str:
    """`Call.citations`: each with its `url`, `title` and `domain`."""
    if record.withheld or not could_search(record):
        return ""
    rows = [{"url": url, "title": title, "domain": domain_of(url)} for url, title in reading.citations]
    return msgspec.json.encode(rows).decode()


def domain_of(url: str) -> str | None:
    """The registered domain, such as `bbc.co.uk`. None for what is not an http or https address, and gets no link."""
    try:
        host = (urlsplit(url).hostname or "") if _WEB_ADDRESS.fullmatch(url) else ""
        host = host.rstrip(".").encode("idna").decode()
    except ValueError:
        return None
    with suppress(ValueError):
        return str(ipaddress.ip_address(host))
    return (_suffixes().privatesuffix(host) or host) if host else None


@cache
def _suffixes() -> "PublicSuffixList":
    """The list that comes with the package, without the private hosts that give out subdomains."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=True)
