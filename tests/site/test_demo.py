"""The offline demo's site, as a reader meets it."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.scaffold.demo_weekly import WEEKLY
from litmus_pipeline.scaffold.demo_writing import COUNTS, LEDGER, RUBRIC
from tests.site.conftest import PHONE
from tests.site.numbers import counted_links, counts_in_browser, empty_links
from tests.site.reading import broken_links, read_pages
from tests.site.test_browser import faults, of_study
from tests.site.viewer import settled
from tests.support.labs import litmus, table

pytestmark = [pytest.mark.xdist_group("demo"), pytest.mark.slow]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    assert (result := litmus(root, "demo", root, "--offline")).exit_code == 0, result.output
    return root / "site"


@pytest.fixture(scope="module")
def pages(site):
    return read_pages(site)


def test_it_tells_of_a_shift_with_its_host_a_release_and_a_mistake(site, pages):
    (shift,) = (row for row in table(site.parent, WEEKLY, "shifts") if row["measure"] == "correct")
    assert (shift["model"], shift["towards"], shift["hosts_changed"]) == ("iota", "down", True)
    findings = pages["findings.html"].text
    assert "sigma-2 has a higher share of correct answers than sigma-1" in findings
    assert "An unusual week for theta" in findings
    assert "Withdrawn: The lab dropped a run of that day" in findings
    assert "filed theta's replies under the wrong questions" in pages[f"studies/{WEEKLY}/runs.html"].text
    assert "The models' commonest answers differ on" in pages[f"studies/{COUNTS}/index.html"].text


def test_its_imported_replies_and_its_labels_are_said_to_be_simulated(site, pages):
    assert {row["simulated"] for row in table(site.parent, WEEKLY, "estimates")} == {True}
    assert "by a simulated labeller" in pages[f"studies/{RUBRIC}/labels.html"].text
    assert any(row["corrected"] is not None for row in table(site.parent, RUBRIC, "calibration"))


def test_the_browser_finds_that_many_replies_behind_every_number(page, base, site, pages):
    assert len(counted_links(pages)) > 2000
    assert broken_links(site, pages) == empty_links(site, pages) == []
    assert counts_in_browser(page, base, pages) == []


def test_compare_does_not_pass_two_models_that_disagree_for_alike(page, base):
    page.goto(f"{base}{links.compare(LEDGER)}?a.model=gamma&b.model=beta")
    expect(settled(page).locator(".tested")).to_contain_text("by their overall share of YES")
    expect(page.locator("#viewer")).to_contain_text("Their latest answers differ on")


def test_axe_finds_nothing_on_the_pages_that_only_the_demo_has(page, base, pages):
    shift = next(f"/{name}" for name in pages if name.startswith(f"studies/{WEEKLY}/shifts/"))
    weekly = of_study(WEEKLY, "trend", "releases", "hosts", "data")[1:]
    others = links.FINDINGS, links.study(RUBRIC, "labels"), links.study("simulated-conversation", "conversations")
    page.set_viewport_size(PHONE)
    for path in (shift, *weekly, *others):
        page.goto(base + path)
        page.evaluate(AXE_SCRIPT)
        assert faults(page) == [], path
