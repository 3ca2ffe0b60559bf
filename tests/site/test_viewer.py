"""From a link to its replies, in Chromium: over HTTP below a sub-path, and from disk."""

import gzip
import json
import shutil
from urllib.parse import parse_qs, urlencode, urlsplit
from urllib.request import urlopen

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.kinds.pagekit.selection import query
from litmus_pipeline.kinds.pagekit.text import reply_markdown
from tests.site import viewer_lab
from tests.site.viewer import selected, settled, shown_calls, shown_count
from tests.site.viewer_lab import CURLY, DAYS, DROPPED, ESSAY, ESSAYS, MARKUP, ODD_MODEL, REASON, RUNS
from tests.support.labs import table

pytestmark = [pytest.mark.xdist_group("viewer"), pytest.mark.slow]

REPLIES, COMPARE = links.replies("daily"), links.compare("daily")
VIOLATIONS = "async () => (await axe.run({resultTypes: ['violations']})).violations.map((v) => [v.id, v.nodes[0].html])"
OUTLINE = """(root) => [...root.querySelectorAll("*")].map(
    (each) => [each.tagName, each.getAttribute("href"), each.textContent.replace(/\\s/g, "")])"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("viewer")
    return root, viewer_lab.build_lab(root)


@pytest.fixture(scope="module")
def site(built):
    return built[0] / "site"


@pytest.fixture(scope="module")
def answers(built):
    return table(built[0], "daily", "answers")


@pytest.fixture(scope="module")
def essays(built):
    """The one with a note, the withheld one, and the rest."""
    return table(built[0], "essays", "answers")


def ids(page):
    return shown_calls(page).evaluate_all("(calls) => calls.map((call) => call.dataset.call)")


def filters(page):
    return parse_qs(urlsplit(page.url).query, keep_blank_values=True)


def of_essay(row):
    return f"{links.run(ESSAYS)}#c-{row['call']}"


@pytest.mark.parametrize(
    ("asked", "holds"),
    [
        ({}, lambda row: True),
        ({"model": ODD_MODEL, "answer": "NO"}, lambda row: row["answer"] == "NO"),
        ({"item": ["curly", "Long/1"]}, lambda row: row["item"] in ("curly", "Long/1")),
        ({"served_model": ""}, lambda row: row["outcome"] == "error"),
        ({"served_model": "moving-v1"}, lambda row: row["served_model"] == "moving-v1"),
        ({"since": DAYS[2], "until": DAYS[2]}, lambda row: row["day"] == DAYS[2]),
        ({"run": RUNS[1], "edition": 1, "outcome": "error"}, lambda row: row["run"] == RUNS[1] and row["cause"]),
        ({"q": "“hot dog” IT'S"}, lambda row: row["item"] == "curly" and "it’s" in row["text"]),
    ],
)
def test_a_selection_shows_just_the_rows_of_the_download(page, base, answers, asked, holds):
    expected = {row["call"]: row["day"] for row in answers if holds(row)}
    page.goto(f"{base}{REPLIES}?{query(asked)}")
    assert shown_count(page) == len(expected) > 0
    seen = ids(page)
    while (onward := page.get_by_role("link", name="Next", exact=True)).count():
        onward.click()
        seen += ids(page)
    assert sorted(seen) == sorted(expected)
    assert [expected[call] for call in seen] == sorted(expected.values(), reverse=True)


def test_the_reading_without_a_browser_agrees_with_the_browser(page, base, site):
    path = links.replies("essays")
    label = next(name for name, value in selected(site, "", path)[0].items() if name.startswith("fact.") and value)
    for address in (f"{path}?role=judge&model=judge-b", f"{path}?{urlencode({label: ''})}"):
        page.goto(base + address)
        assert ids(page) == [call["id"] for call in selected(site, "", address)][:25] != []


def test_only_the_packs_that_are_needed_load(page, base, requested):
    page.goto(f"{base}{REPLIES}?served_model=moving-v1")
    settled(page)
    assert {each.split("/")[-2] for each in requested if "/runs/" in each} == {RUNS[1]}


def test_a_dropped_run_counts_only_on_its_own_page(page, base):
    page.goto(f"{base}{REPLIES}?run={DROPPED}")
    assert shown_count(page) == 0
    page.goto(base + links.run(DROPPED))
    assert shown_count(page) == 28
    expect(page.locator(".note.warn")).to_contain_text(REASON)


def test_filters_live_in_the_address_and_cover_every_page(page, site):
    page.goto(f"{site.as_uri()}{REPLIES}?page=3")
    settled(page).get_by_label("Model", exact=True).select_option(label=ODD_MODEL)
    settled(page).get_by_role("button", name="More filters").click()
    page.get_by_label("Outcome").select_option(label="error")
    page.reload()
    assert filters(page) == {"model": [ODD_MODEL], "outcome": ["error"]}
    assert shown_count(page) == 3
    expect(shown_calls(page).first).to_contain_text("No reply came: the provider rejected the request (HTTP 400).")
    page.go_back()
    expect(page.locator("[data-count]")).to_have_text("42 calls")
    page.get_by_label("Search", exact=True).fill("narwhal")
    expect(page.locator("[data-count]")).to_have_text("3 replies")


def test_each_call_has_a_link_that_shows_its_prompt_as_it_was_sent(page, base, site, built, requested):
    sent = [([each["content"] for each in request["messages"]], request["model"]) for request in built[1]]
    calls = [call for call in selected(site, "", links.run(ESSAYS)) if call["withheld"] is None and not call["repeat"]]
    assert {call["role"] for call in calls} == {"answer", "judge"}
    assert any(call["quotes"] for call in calls)
    for call in (*calls, selected(site, "", f"{REPLIES}?item=Long/1")[0]):
        page.goto(f"{base}{links.run(call['run'])}#c-{call['id']}")
        expect(page.locator(f"#c-{call['id']}")).to_be_visible()
        prompt = shown_calls(page).locator(".prompt").first
        assert (prompt.locator("pre").all_text_contents(), prompt.locator("dd").first.text_content()) in sent
        if call is calls[0]:
            loaded = {each for each in requested if "/replies-" in each}
            assert 0 < len(loaded) < len(list((site / "runs" / ESSAYS).glob("replies-*")))


def test_a_reply_leads_to_its_votes_its_record_and_its_fingerprints(page, base, essays):
    page.goto(f"{base}{links.replies('essays')}?role=answer&model=steady")
    reply = settled(page).locator(f"#c-{essays[-1]['call']}")
    reply.get_by_text("3 votes").click()
    expect(reply.locator(".reviews .byline b")).to_have_text(["judge-a", "judge-b", "judge-c"])
    raw = reply.locator("> .source").get_by_text(f"raw file, line {essays[-1]['line']}")
    with urlopen(raw.get_attribute("href")) as response:
        assert (response.headers["Content-Type"], response.headers["Content-Encoding"]) == ("application/gzip", None)
        record = json.loads(gzip.decompress(response.read()).splitlines()[essays[-1]["line"] - 1])
    assert json.loads(record["attempts"][0]["body"])["choices"][0]["message"]["content"] == essays[-1]["text"]
    reply.locator("> .source").get_by_text("fingerprints").click()
    expect(settled(page).locator(":target .hash")).to_have_count(2)
    expect(page.locator(":target")).to_be_in_viewport()


@pytest.mark.parametrize("from_disk", [False, True])
def test_markdown_is_rendered_and_nothing_in_it_acts(page, base, site, essays, requested, from_disk):
    essay = next(row for row in essays if row["model"] == "steady" and row["text"])
    page.goto((site.as_uri() if from_disk else base) + of_essay(essay))
    words = shown_calls(page).locator("> blockquote")
    expect(words.locator("strong")).to_have_text("bold")
    expect(words).to_contain_text(MARKUP)
    assert words.locator("img, script, h1").count() == 0
    assert words.locator("a").evaluate_all("(all) => all.map((a) => a.href)") == ["https://example.org/page"]
    assert not [each for each in requested if "planted" in each]
    shown = words.locator(".markdown").evaluate(OUTLINE)
    page.get_by_role("button", name="Show the raw text").click()
    assert words.text_content() == essay["text"]
    words.evaluate("(element, html) => element.innerHTML = html", reply_markdown(essay["text"]))
    assert words.locator(".markdown").evaluate(OUTLINE) == shown


def test_a_long_reply_shows_whole_on_request(page, base, essays):
    essay = next(row for row in essays if row["model"] == ODD_MODEL and row["text"])
    page.goto(base + of_essay(essay))
    settled(page).get_by_role("button", name="Show the raw text").click()
    words = shown_calls(page).locator("> blockquote")
    assert len(ESSAY) < len(words.text_content()) < len(essay["text"])
    page.get_by_role("button", name="Show all").click()
    assert words.text_content() == essay["text"]


def test_notes_and_the_reason_for_withholding_stand_in_their_places(page, base, essays):
    page.goto(base + of_essay(essays[0]))
    expect(shown_calls(page).locator(".editors-note")).to_contain_text("Read twice")
    page.goto(base + of_essay(essays[1]))
    expect(page.locator(f"#c-{essays[1]['call']} > .note")).to_contain_text("Withheld. The reason given: It names a")
    assert "bold" not in shown_calls(page).text_content()
    page.goto(f"{base}{REPLIES}?item=curly")
    expect(settled(page).locator("h2 + div .editors-note")).to_contain_text("A vexed one <b>")


def test_withheld_replies_can_be_filtered_for(page, base):
    page.goto(base + links.replies("essays"))
    settled(page).get_by_label("Withheld").select_option(label="yes")
    expect(shown_calls(page).first).to_contain_text("It names a <b>person")
    assert shown_count(page) == page.locator("#viewer .call > .note").count() > 0


def test_an_answer_is_selected_in_any_case(page, base):
    page.goto(f"{base}{REPLIES}?answer=NO")
    count = shown_count(page)
    for filter in ("answer=no", "mentions=No"):
        page.goto(f"{base}{REPLIES}?{filter}")
        assert shown_count(page) == count > 0


def test_two_versions_stand_side_by_side_under_a_link(page, site):
    page.goto(site.as_uri() + COMPARE)
    assert shown_count(page) == 13  # one model never answered the fourteenth
    expect(page.locator(".tested")).to_contain_text("On 13 shared questions")
    left, right = page.get_by_role("group", name="Left"), page.get_by_role("group", name="Right")
    for side in (left, right):
        side.get_by_label("Model").select_option(label=ODD_MODEL)
        settled(page)
    left.get_by_label("Version").select_option(label="moving-v1")
    right.get_by_label("Version").select_option(label="moving-v2")
    settled(page).get_by_label("Only where they differ").check()
    page.reload()
    assert shown_count(page) == 12
    expect(page.locator(".tested")).to_contain_text("No test covers these two selections")
    halves = page.locator("section", has_text=CURLY).locator(".half")
    expect(halves.locator("blockquote")).to_have_text(["Yes, it’s so.", "NO"])
    halves.last.get_by_role("link", name="All its replies").click()
    page.wait_for_url("**/replies.html?*")
    assert shown_count(page) == 2


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ('isn\'t a "hot dog" cafe', [CURLY]),
        ("“dog number 10”", ["Is dog number 10 hot?"]),
        ('"number dog"', []),
        ("models’ view of the humble wrap", ["On sandwiches"]),
        ("version of steady-v1 daily", ["steady-v1"]),
        ('"study · rubric"', ["essays"]),
        ("ai", []),
        ("independence disclaimer", ["About the lab"]),
        ("verify the site fingerprints", ["Data and verification"]),
    ],
)
def test_the_search_finds(page, site, typed, titles):
    page.goto(f"{site.as_uri()}{links.SEARCH}?{urlencode({'q': typed})}")
    assert settled(page).locator("#results a").all_text_contents() == titles


def test_the_search_finds_findings_and_words_deep_in_a_question(page, base):
    page.goto(base + links.SEARCH)
    settled(page).get_by_role("searchbox").fill("narwhal")
    expect(page.locator("#results .entry")).to_contain_text(f"about a narwhal {MARKUP}")
    page.get_by_role("searchbox").fill("finding moving-v2")
    expect(page.locator("#results .entry").first).to_contain_text("Finding · 4 Mar 2026")


def test_a_pack_that_cannot_be_read_is_reported_and_no_count_is_given(page, site):
    copy = shutil.copytree(site, site.with_name(f"{site.name}-damaged"))
    (copy / "runs" / RUNS[1] / "calls.pack.js").write_text('document.currentScript.pack="AAAA";')
    page.goto(copy.as_uri() + REPLIES)
    expect(page.get_by_role("alert")).to_contain_text(f"{RUNS[1]}/calls.pack.js could not be read")
    assert page.locator("[data-count]").count() == 0


def test_without_javascript_a_run_says_what_it_is_and_links_to_its_raw_files(browser, base, site):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(base + links.run(RUNS[1]))
        assert page.locator("h1").text_content() == "Replies of 3 Mar 2026"
        assert page.locator(".stats dd").all_text_contents() == ["27", "1", "0"]
        assert (site / "runs" / RUNS[1] / page.locator(".reply a").first.get_attribute("href")).is_file()


@pytest.mark.parametrize(
    "address",
    [
        f"{REPLIES}?item=curly&item=broken&since={DAYS[2]}",
        f"{links.run(ESSAYS)}?role=answer&model=steady",
        f"{COMPARE}?item=curly&item=Long/1",
        f"{links.SEARCH}?q=narwhal",
    ],
)
def test_axe_finds_nothing_at_either_width_in_light_or_dark(page, base, address):
    page.goto(base + address)
    for control in settled(page).locator("#viewer .call:first-of-type summary, #viewer .filters > button").all()[:3]:
        control.click()
    page.evaluate(AXE_SCRIPT)
    for width in (1280, 360):
        for scheme in ("light", "dark"):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(VIOLATIONS) == []
            assert page.evaluate("document.documentElement.scrollWidth") <= width
