"""The Atom feed of findings."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, tostring

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.config.lab import Profile
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.publishing.pages.findings import News
from litmus_pipeline.record.log import Log

MOST_ENTRIES = 200

# XML cannot hold these characters, even escaped.
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def feed(profile: Profile, log: Log, news: Sequence[News]) -> bytes:
    """Without the lab's `url` its links are relative, which a reader resolves against the feed's own address."""
    base = (profile.url or ".").rstrip("/")
    lab = log.heads[:1]  # the first entry names the lab for good, whatever its title or address becomes
    latest = sorted(news, key=lambda each: each.at, reverse=True)[:MOST_ENTRIES]
    began = log.entries[0].at if log.entries else _EPOCH
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(root, id=_urn(lab), title=f"{profile.title}: findings", updated=_time(latest[0].at if latest else began))
    _add(SubElement(root, "author"), name=profile.title)
    _link(root, base + links.FEED, "self")
    _link(root, base + links.FRONT, "alternate")
    for each in latest:
        finding = each.finding
        undone = "No longer found, as the replies are now read: " if each.reread else "Withdrawn: "
        labels = undone * finding.withdrawn + "Simulated: " * each.simulated
        entry = SubElement(root, "entry")
        # A withdrawal is an entry of its own, or a reader who has seen the finding would never be told.
        _add(entry, id=_urn([lab, finding.study, finding.key, finding.withdrawn]), title=labels + finding.title)
        summary = f"{each.study_title}, {finding.day}. {finding.detail} {finding.reason}"
        _add(entry, updated=_time(each.at), summary=summary.strip())
        _link(entry, base + each.path, "alternate")
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = _NOT_XML.sub("\ufffd", text)


def _link(parent: Element, address: str, relation: str) -> None:
    SubElement(parent, "link", href=_NOT_XML.sub("", address), rel=relation)


def _urn(identity: object) -> str:
    return f"urn:sha256:{fingerprint(identity)}"


def _time(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="seconds")
