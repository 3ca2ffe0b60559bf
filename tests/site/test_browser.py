"""The site in Chromium, served below a sub-path and from disk."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from litmus_pipeline.kinds.pagekit import links
from tests.site.awkward import ITEM, MARKUP, MODEL, QUESTION, REPLY
from tests.site.conftest import PATIENCE_MS, PHONE
from tests.site.reading import resolve

pytestmark = [pytest.mark.xdist_group("site"), pytest.mark.slow]


def of_study(study, *names):
    return [links.study(study), *(links.study(study, *name.split("/")) for name in names)]


PAGE_TYPES = [
    *(links.FRONT, links.FINDINGS, links.MODELS, links.METHOD, links.DATA, links.SEARCH, links.SUBMIT),
    *(links.model(MODEL), links.run("ledger-2026-03-03-1")),
    *of_study("ledger", "drifts", "shifts", "versions", "pairs", "runs", "amendments", "data"),
    *of_study("counts", "order", "turning", "items/pick"),
    links.study("counts", "items", ITEM, "replies"),
    *of_study("rubric", "comparisons", "panel", "rubric", "cards/1/rehearsal/alpha"),
    *of_study("code"),
    *of_study("arena", "judges", "rules", "matches", "matches/arena-2026-03-03-1-m1"),
    *(links.item(study, ITEM) for study in ("ledger", "counts", "code")),
]

ALL_DRAWN = """() => [...document.querySelectorAll(".plot")].every(
    (plot) => !plot.clientWidth || ("drawn" in plot.dataset && plot.layout.width === plot.clientWidth))"""
VIOLATIONS = "async (options) => (await axe.run(options)).violations"
RULES_OF_LAYOUT = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
CHARTS = """() => [...document.querySelectorAll(".plot[data-drawn]")].map((plot) => ({
    downloads: [...plot.closest("figure").querySelectorAll("a[download][href$='.json']")].map(
        (link) => link.getAttribute("href")),
    traces: plot.data.map(({ name, meta, x, y, z, hovertext }) => ({ name, meta, x, y, z, hovertext })),
}))"""


def faults(page, **options):
    page.wait_for_function(ALL_DRAWN)
    found = page.evaluate(VIOLATIONS, {"resultTypes": ["violations"], **options})
    serious = [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    return serious + [("overflow", overflow)] * (overflow > 0)


def check_against_download(chart, rows):
    """Each point's values are those of one row, and that row is of a model that the point names."""
    for trace in filter(lambda trace: trace["meta"], chart["traces"]):
        for index, label in enumerate(trace["hovertext"]):
            point = {column: trace[axis][index] for axis, column in trace["meta"].items()}
            if None in point.values():
                continue
            equal = [row for row in rows if {column: row[column] for column in point} == point]
            named = {"alpha" if "alpha" in label else MODEL, label.partition("<br>")[0]}
            assert named & {row.get("judge") or row["model"] for row in equal}, (chart["downloads"], label, point)


@pytest.mark.parametrize("path", PAGE_TYPES)
def test_a_page_is_sound_on_a_light_desktop_and_a_dark_phone(page, requested, base, site, path):
    page.goto(base + path)
    page.evaluate(AXE_SCRIPT)
    assert faults(page) == []
    charts = page.evaluate(CHARTS)
    assert len(charts) == page.locator(".plot:visible").count()
    assert (f"{base}/static/plotly.min.js" in requested) == (page.locator(".plot").count() > 0)
    for chart in charts:
        downloads = (site / resolve(path.lstrip("/"), address)[0] for address in chart["downloads"])
        check_against_download(chart, [row for download in downloads for row in json.loads(download.read_bytes())])
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    assert faults(page, runOnly=RULES_OF_LAYOUT) == []


def test_a_chart_that_differs_from_its_download_would_be_found(page, base, site):
    page.goto(base + links.study("arena"))
    page.wait_for_function(ALL_DRAWN)
    (chart,) = page.evaluate(CHARTS)
    rows = json.loads((site / "data" / "arena" / "board.json").read_bytes())
    with pytest.raises(AssertionError):
        check_against_download(chart, [row | {"rating": row["rating"] + 1} for row in rows])


def test_a_timeline_draws_each_answer_of_the_download(page, site):
    page.goto(site.as_uri() + links.item("ledger", ITEM))
    page.wait_for_function(ALL_DRAWN)
    names = page.locator("#timeline .ytick").all_text_contents()
    (chart,) = page.evaluate(CHARTS)
    drawn = {(x, names[y], each["name"]) for each in chart["traces"] for x, y in zip(each["x"], each["y"], strict=True)}
    rows = json.loads((site / "data" / "ledger" / "answers.json").read_bytes())
    assert drawn == {(row["day"], row["model"], row["answer"]) for row in rows if row["item"] == ITEM}


def test_a_chart_shows_markup_in_its_legend_as_text(page, base):
    page.goto(base + links.item("counts", ITEM))
    page.wait_for_function(ALL_DRAWN)
    assert MODEL in page.locator(".legendtext").all_text_contents()
    assert page.locator(".plot svg a, .plot img").count() == 0


def test_filters_are_kept_in_the_url(page, base, site):
    questions = json.loads((site / "data" / "ledger" / "questions.json").read_bytes())
    disputed = sum(bool(row["disagree"]) for row in questions)
    assert 0 < disputed < len(questions)
    cards = page.locator("#questions .card:visible")
    page.goto(base + links.study("ledger"))
    page.get_by_label("Only where models disagree").check()
    page.reload()
    expect(cards).to_have_count(disputed)
    page.locator("#questions").get_by_label("Search").fill("MEAL soup")
    page.reload()
    expect(cards).to_have_count(1)
    assert parse_qs(urlsplit(page.url).query) == {"questions.disagree": ["1"], "questions.q": ["MEAL soup"]}


def test_a_table_is_sorted_by_keyboard_and_stays_so(page, base):
    page.goto(base + links.MODELS)
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    page.get_by_role("button", name="Model").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.reload()
    assert page.locator("tbody .model").all_text_contents() == ["gamma", "delta", "beta", "alpha", MODEL]


def test_the_search_works_from_disk_and_shows_markup_as_text(page, site):
    page.goto(site.as_uri() + links.SEARCH)
    page.get_by_role("searchbox").fill(f"ledger fine {MARKUP}")
    page.reload()
    assert page.locator("#results a").all_text_contents() == [QUESTION]
    assert "simulated" in page.locator("#results").inner_text()
    page.locator("#results a").click()
    expect(page.locator("h1")).to_have_text(QUESTION)


def test_an_answer_leads_to_its_reply_and_that_to_its_fingerprints(page, base):
    page.goto(base + links.study("ledger"))
    page.locator(".card", has_text="Is soup a meal?").locator("a.chip.other").click()
    expect(page.locator(":target blockquote")).to_have_text(REPLY)
    page.locator(":target").get_by_text("fingerprints").click()
    expect(page.locator(":target .hash")).to_have_count(2)


def test_without_javascript_each_chart_is_a_table_and_no_dead_control_shows(browser, base):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        for study in ("ledger", "rubric", "code", "arena"):
            page.goto(base + links.study(study))
            assert page.locator(".chart table:visible").count() == page.locator(".plot").count() > 0
            assert page.locator(".plot:visible, .controls:visible").count() == 0
