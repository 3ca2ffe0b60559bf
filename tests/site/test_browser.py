"""The site in Chromium, served below a sub-path and from disk."""

import csv
import json
import re
from datetime import date, timedelta
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from litmus_pipeline.kinds.pagekit import links
from tests.site.awkward import ITEM, KINDS, MARKUP, MODEL, QUESTION
from tests.site.conftest import PATIENCE_MS, PHONE
from tests.site.reading import resolve
from tests.site.viewer import shown_calls, shown_count

pytestmark = [pytest.mark.xdist_group("site"), pytest.mark.slow]


def of_study(study, *names):
    return [links.study(study), *(links.study(study, *name.split("/")) for name in names)]


PAGE_TYPES = [
    *(links.FRONT, links.FINDINGS, links.MODELS, links.METHOD, links.DATA, links.SEARCH, links.SUBMIT, links.NOT_FOUND),
    *(links.model(MODEL), links.run("ledger-2026-03-03-1")),
    *of_study("ledger", "drifts", "shifts", "versions", "pairs", "runs", "amendments", "data"),
    *of_study("counts", "order", "turning", "items/pick"),
    *of_study("rubric", "method", "panel", "rubric", "cards/1/rehearsal/alpha"),
    *of_study("code", "compare"),
    *of_study("arena", "judges", "rules", "matches", "matches/arena-2026-03-03-1-m1"),
    *(links.item(study, ITEM) for study in ("ledger", "counts", "code")),
]

ALL_DRAWN = """() => [...document.querySelectorAll(".plot")].every(
    (plot) => !plot.clientWidth || ("drawn" in plot.dataset && plot.layout.width === plot.clientWidth))"""
VIOLATIONS = "async (options) => (await axe.run(options)).violations"
CHARTS = """() => [...document.querySelectorAll(".plot[data-drawn]")].map((plot) => ({
    download: plot.closest("figure").querySelector("a[download][href$='.json']").getAttribute("href"),
    rows: JSON.parse(plot.nextElementSibling.textContent).rows,
    traces: plot.data.filter(({ mode }) => mode !== "text").map(
        ({ name, x, y, base }) => ({ name, x, y, base, values: plot.layout.yaxis.ticktext ? x : y })),
}))"""


def faults(page):
    page.wait_for_function(ALL_DRAWN)
    found = [
        (each["id"], each["nodes"][0]["html"]) for each in page.evaluate(VIOLATIONS, {"resultTypes": ["violations"]})
    ]
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    return found + [("overflow", overflow)] * (overflow > 0)


def check_against_download(chart, published):
    """Each value that is drawn is among the chart's own rows, and each of those is a row of the table's download."""
    head, *rows = chart["rows"]
    drawn = {value for trace in chart["traces"] for value in trace["values"]} - {None}
    assert drawn <= {value for row in rows for value in row}
    shared = [name for name in head if name in published[0]]
    assert len(shared) > 1
    known = {tuple(row[name] for name in shared) for row in published}
    own = (tuple(row[head.index(name)] for name in shared) for row in rows)
    # OTHER is drawn by its reasons, which have a table of their own.
    assert {row for row in own if not str(row[0]).startswith("OTHER: ")} <= known, (chart["download"], shared)


@pytest.mark.parametrize("path", PAGE_TYPES)
def test_a_page_is_sound_on_a_light_desktop_and_a_dark_phone(page, requested, base, site, path):
    page.goto(base + path)
    page.locator("[aria-busy=true]").wait_for(state="detached")
    page.evaluate(AXE_SCRIPT)
    assert faults(page) == []
    charts = page.evaluate(CHARTS)
    assert len(charts) == page.locator(".plot:visible").count()
    assert (f"{base}/static/plotly.min.js" in requested) == (page.locator(".plot").count() > 0)
    for chart in (chart for chart in charts if chart["rows"]):
        check_against_download(chart, json.loads((site / resolve(path.lstrip("/"), chart["download"])[0]).read_bytes()))
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    assert faults(page) == []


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
    names = page.locator("figure .ytick").all_text_contents()
    (chart,) = page.evaluate(CHARTS)
    drawn = {
        (str(date.fromisoformat(first) + timedelta(day)), names[round(height)], each["name"])
        for each in chart["traces"]
        for first, length, height in zip(each["base"], each["x"], each["y"], strict=True)
        for day in range(length // 86_400_000)
    }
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
    page.wait_for_url(re.compile("q=ledger"))
    page.reload()
    expect(page.locator("#results a")).to_have_text([QUESTION])
    assert "simulated" in page.locator("#results").inner_text()
    page.locator("#results a").click()
    expect(page.locator("h1")).to_have_text(QUESTION)


@pytest.mark.parametrize(
    ("path", "number"),
    [
        (links.study("ledger"), ".card dd a"),
        (links.item("counts", "pick"), "#counts td.bar a"),
        (links.study("rubric", "cards", "1", "rehearsal", "alpha"), "#spread td a"),
        (links.study("code"), "#grid td a"),
        (links.study("arena", "judges"), "#judges td.bar a"),
    ],
)
def test_a_number_leads_to_its_replies_and_their_prompts(page, base, path, number):
    page.goto(base + path)
    link = page.locator(number).filter(has_text=re.compile(r"^[1-9]\d* of ")).first
    count = int(link.inner_text().split()[0])
    link.click()
    assert shown_count(page) == count
    first = shown_calls(page).first
    first.get_by_text("prompt").first.click()
    expect(first.locator("details[open] pre").first).not_to_be_empty()


def test_an_arenas_wins_lead_to_those_matches(page, base, site):
    row = max(json.loads((site / "data/arena/board.json").read_bytes()), key=lambda row: row["wins"])
    page.goto(base + links.study("arena"))
    page.locator("#board a[href*='won=']").filter(has_text=str(row["wins"])).first.click()
    expect(page.locator("tbody tr")).to_have_count(row["wins"])
    expect(page.locator("tbody tr").first).to_contain_text(f"{row['model']} won")


def test_a_chart_is_saved_embedded_and_cited(page, base, site):
    page.goto(base + links.study("arena"))
    page.wait_for_function(ALL_DRAWN)
    saved = {}
    for button in ("Save picture", "Download CSV"):
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        saved[download.value.suggested_filename.rpartition(".")[2]] = download.value.path().read_bytes()
    assert saved["png"].startswith(b"\x89PNG")
    rows = list(csv.DictReader(saved["csv"].decode("utf-8-sig").splitlines()))
    board = json.loads((site / "data/arena/board.json").read_bytes())
    assert [float(row["rating"]) for row in rows] == [row["rating"] for row in board]
    assert {"rating_low", "rating_high", "chart", "about"} <= rows[0].keys()
    assert {row["licence"] for row in rows} == {"CC BY 4.0"}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())

    page.get_by_role("button", name="Cite").click()
    assert re.search(
        r"simulated.*Retrieved on .*#.* log: \w{64}.* CC BY 4\.0", page.get_by_label("To cite this chart").input_value()
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".snippets").get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.get_by_label("To cite this chart").input_value()
    page.get_by_role("button", name="Embed").click()
    frame = page.get_by_label("To embed it").input_value()
    page.set_viewport_size(PHONE)
    page.goto(unescape(re.search('src="([^"]+)"', frame)[1]))
    expect(page.locator("body.framed .plot[data-drawn]")).to_have_count(1)
    assert page.locator("nav").count() == 0
    assert page.locator("figure").bounding_box()["height"] <= int(re.search(r'height="(\d+)"', frame)[1])
    expect(page.locator(".caveat")).to_have_css("font-weight", "400")


def test_on_a_phone_no_column_of_a_table_is_out_of_sight_and_a_chart_keeps_its_labels(page, base):
    page.set_viewport_size(PHONE)
    page.goto(base + links.study("arena"))
    page.wait_for_function(ALL_DRAWN)
    assert {"alpha", MODEL} <= set(page.locator(".annotation-text").all_text_contents())
    expect(page.locator("#board table")).to_have_class("stacked")
    assert page.locator("#board .scroll").evaluate("(box) => box.scrollWidth - box.clientWidth") == 0
    label = page.locator("#board td").first.evaluate("(cell) => getComputedStyle(cell, '::before').content")
    assert label == '"Rating"'


@pytest.mark.parametrize("kind", KINDS)
def test_a_study_shows_its_finding_and_its_first_figure_on_a_phones_first_screen(page, base, kind):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(base + links.study(kind))
    page.wait_for_function(ALL_DRAWN)
    assert page.locator(".menu a").count() <= 5
    expect(page.locator(".finding-line")).to_be_in_viewport(ratio=1)
    expect(page.locator("main :is(.plot, .card, tbody tr):visible").first).to_be_in_viewport()


def test_a_link_to_a_filtered_list_or_a_finding_lands_on_it(page, base):
    page.set_viewport_size(PHONE)
    page.goto(base + links.FRONT)
    page.locator(".headline .finding a").click()
    expect(page.locator("#versions tbody tr").first).to_be_in_viewport()
    expect(page.locator("#versions tbody tr").first).to_contain_text("No change found over")
    page.goto(f"{base}{links.item('counts', 'pick')}?counts.model=alpha")
    expect(page.locator("#counts tbody tr").first).to_be_in_viewport()


def test_a_click_on_a_mark_opens_its_replies(page, base, site):
    page.goto(base + links.item("ledger", ITEM))
    page.wait_for_function(ALL_DRAWN)
    bar = page.locator(".barlayer .point").first.bounding_box()
    page.mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2)
    page.wait_for_url(re.compile("since=2026-03-02&until=2026-03-02"))
    assert shown_count(page) == 8


def test_without_javascript_each_chart_is_a_table_and_no_dead_control_shows(browser, base):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        for study in ("ledger", "rubric", "code", "arena"):
            page.goto(base + links.study(study))
            assert page.locator(".chart table:visible").count() == page.locator(".plot").count() > 0
            assert len(page.locator(".finding-line").inner_text().split()) > 4
            assert page.locator(".plot:visible, .controls:visible").count() == 0
