"""The Atom feed of findings and articles."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit import formats, links
from litmus_pipeline.publishing.pages.articles import ArticlePage
from litmus_pipeline.publishing.pages.findings import News
from litmus_pipeline.record.log import Log

MOST_ENTRIES = 200

# XML cannot hold these characters, even escaped.
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class _Entry(NamedTuple):
    at: datetime
    identity: list[object]
    title: str
    summary: str
    path: str
    by: str = ""


def feed(profile: Profile, log: Log, news: Sequence[News], articles: Sequence[ArticlePage] = ()) -> bytes:
    """Without the lab's `url` its links are relative, which a reader resolves against the feed's own address."""
    base = (profile.url or ".").rstrip("/")
    lab = log.heads[:1]  # the first entry names the lab for good, whatever its title or address becomes
    findings = sorted(map(_finding, news), key=lambda each: each.at, reverse=True)[:MOST_ENTRIES]
    latest = sorted([*map(_article, articles[:MOST_ENTRIES]), *findings], key=lambda each: each.at, reverse=True)
    began = log.entries[0].at if log.entries else _EPOCH
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    title = f"{profile.title}: {'articles and ' * bool(articles)}findings"
    _add(root, id=_urn(lab), title=title, updated=_time(latest[0].at if latest else began))
    _add(SubElement(root, "author"), name=profile.title)
    _link(root, base + links.FEED, "self")
    _link(root, base + links.FRONT, "alternate")
    for each in latest:
        entry = SubElement(root, "entry")
        _add(entry, id=_urn([lab, *each.identity]), title=each.title, updated=_time(each.at), summary=each.summary)
        _link(entry, base + each.path, "alternate")
        if each.by:
            _add(SubElement(entry, "author"), name=each.by)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _finding(news: News) -> _Entry:
    finding = news.finding
    undone = "No longer found, as the replies are now read: " if news.reread else "Withdrawn: "
    labels = undone * finding.withdrawn + "Simulated: " * news.simulated
    summary = f"{news.study_title}, {formats.day(finding.day)}. {finding.detail} {finding.reason}"
    # A withdrawal is an entry of its own, or a reader who has seen the finding would never be told.
    identity: list[object] = [finding.study, finding.key, finding.withdrawn]
    return _Entry(news.at, identity, labels + finding.title, summary.strip(), news.path)


def _article(written: ArticlePage) -> _Entry:
    article = written.article
    summary = "With simulated replies. " * written.simulated + written.summary
    at = datetime.combine(article.date, time(tzinfo=UTC))
    return _Entry(at, [article.name], article.title, summary, article.path, article.by)


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = _NOT_XML.sub("\ufffd", text)


def _link(parent: Element, address: str, relation: str) -> None:
    SubElement(parent, "link", href=_NOT_XML.sub("", address), rel=relation)


def _urn(identity: object) -> str:
    return f"urn:sha256:{fingerprint(identity)}"


def _time(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="seconds")
