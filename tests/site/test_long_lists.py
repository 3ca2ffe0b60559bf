"""A list that is split over pages, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.labs import build, small_ledger
from tests.support.provider import Provider

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Provider() as provider:
        return build(small_ledger(tmp_path_factory.mktemp("long"), provider.url, 1, 320)) / "site"


def test_a_filter_finds_rows_of_every_page(page, base):
    cards, wanted = (
        page.locator("#questions .card"),
        {f"Is {number} lucky?" for number in range(320) if "9" in str(number)},
    )
    page.goto(f"{base}/studies/daily/index.html")
    assert not wanted <= set(cards.locator("h3").all_text_contents())
    page.locator("#questions").get_by_label("Search").fill("9")
    expect(page.locator("#questions output")).to_contain_text("of 320")
    assert wanted <= set(cards.locator("h3").all_text_contents())
