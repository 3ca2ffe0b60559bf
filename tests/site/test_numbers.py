"""Every number leads to the replies behind it, and every chart has an id."""

import re

import pytest

from tests.site.awkward import KINDS
from tests.site.numbers import counted_links, empty_links, wrong_counts
from tests.site.reading import Document

pytestmark = pytest.mark.xdist_group("site")


def test_each_count_is_the_number_of_calls_that_its_link_selects(site, pages):
    for kind in KINDS:
        assert sum(name.startswith(f"studies/{kind}/") for name, *_ in counted_links(pages)) > 10, kind
    assert wrong_counts(site, pages) == []
    assert empty_links(site, pages) == []


def test_a_wrong_count_would_be_found(site, pages):
    name, address, _, count = counted_links(pages)[0]
    assert len(wrong_counts(site, {name: Document(0, links=[(address, f"{count + 1} of 900 (1%)")])})) == 1


def test_no_share_of_replies_stands_without_a_link(pages):
    share = re.compile(r"[1-9]\d* of \d+ \(\d+%\)")
    own = {name: page for name, page in pages.items() if name.startswith(("studies/", "models/"))}
    assert {(name, words) for name, page in own.items() for words in page.unlinked if share.fullmatch(words)} == set()
