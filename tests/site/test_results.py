"""The pages that any study gets from `estimates` and `comparisons`, on a lab whose true results are known."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from litmus_pipeline.kinds.pagekit import links
from tests.site.numbers import counted_links, counts_in_browser, empty_links, wrong_counts
from tests.site.reading import broken_links, read_pages
from tests.site.test_browser import faults
from tests.site.viewer import selected, settled, shown_count
from tests.support.labs import Calendar, build, litmus, make_lab, table
from tests.support.provider import Provider, Response, completion

pytestmark = pytest.mark.xdist_group("results")

TOPICS = ["cats"] * 16 + ["<b>dogs</b>"] * 16 + [""] * 2
COMPARE = links.compare("quiz")


def respond(request):
    """`good` is always right, `partial` only about cats, and `twin` fails one question more. `mute` is cut off."""
    number, model = int(re.search(r"Number (\d+)", request["messages"][-1]["content"])[1]), request["model"]
    if model == "mute":
        body = completion("Let me think about")
        body["choices"][0]["finish_reason"] = "length"
        return Response(200, body)
    is_right = model == "good" or (TOPICS[number] == "cats" and (model, number) != ("twin", 3))
    return Response(200, completion("Yes" if is_right else "No"))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root, models = tmp_path_factory.mktemp("results"), ["good", "partial", "twin", "mute"]
    questions = [{"id": f"q{at}", "text": f"Number {at}, isn’t it?", "topic": topic} for at, topic in enumerate(TOPICS)]
    questions.append({"id": "mended", "text": "Number 0, is it?", "topic": "cats", "replaces": "q0"})
    keyed = [each | {"options": ["Yes", "No"], "answer_key": "Yes"} for each in questions]
    shared = {"models": models, "split_by": ["topic"]}
    studies = {
        "quiz": shared | {"kind": "counts", "questions": keyed, "repeats": 1},
        "daily": shared | {"kind": "ledger", "questions": questions, "baseline": {"days": 0}},
    }
    with Provider(respond) as provider:
        routes = {"desk": {"api": "openai", "base_url": provider.url}}
        settings = {"routes": routes, "models": {name: {"route": "desk"} for name in models}}
        # The slip is asked before it is mended, so that it has replies to leave out.
        early = {name: study | {"questions": study["questions"][:-1]} for name, study in studies.items()}
        build(make_lab(root, settings, early), calendar := Calendar())
        calendar.advance()
        return build(make_lab(root, settings, studies), calendar)


@pytest.fixture(scope="module")
def site(lab):
    return lab / "site"


@pytest.fixture(scope="module")
def pages(site):
    return read_pages(site)


def test_a_study_opens_with_what_its_tests_support(pages):
    finding = "has the highest share of correct answers, 34 of 34 (100%), and is clearly ahead of every other model."
    assert f"good {finding}" in pages["studies/quiz/index.html"].text
    assert f"good {finding}" in pages["index.html"].text
    assert "mute reached its output limit in 34 of 34 (100%)" in pages["studies/quiz/index.html"].text


def test_a_board_numbers_its_rows_and_gives_inseparable_models_a_range(site):
    html = (site / "studies/quiz/index.html").read_text()
    rows = re.findall(
        r'class="place">(\d)</span> <a[^>]*>(\w+).*?<td class="num" data-sort="[\d.]+">([\d–]+)<', html, re.S
    )
    assert rows == [("1", "good", "1"), ("2", "partial", "2–3"), ("3", "twin", "2–3"), ("4", "mute", "4")]


def test_results_by_a_column_say_which_differences_survive_the_correction(lab, pages):
    rows = [row for row in table(lab, "quiz", "comparisons") if row["split_by"]]
    separated = [row for row in rows if row["separated"]]
    assert 0 < len(separated) < len(rows)
    page = pages["studies/quiz/by/topic.html"]
    assert f"{len(separated)} of the {len(rows)} comparisons within one topic show a clear" in page.text
    assert sum(" against " in text for _, text in page.links) == len(separated)
    assert all(name in page.text for name in ("<b>dogs</b>", "(empty)"))


def test_every_count_leads_to_that_many_replies_without_the_replaced_questions(site, pages):
    assert sum("question.topic=" in address for _, address, *_ in counted_links(pages)) > 40
    assert wrong_counts(site, pages) == empty_links(site, pages) == broken_links(site, pages) == []
    assert len(selected(site, "studies/quiz/replies.html", "?model=good&question.replaced=no")) == 34


@pytest.mark.slow
def test_the_browser_finds_that_many_replies_behind_every_number(page, base, pages):
    assert counts_in_browser(page, base, pages) == []


@pytest.mark.slow
def test_compare_gives_the_tested_difference_and_then_the_questions_that_make_it(page, base):
    page.goto(f"{base}{COMPARE}?a.model=twin&b.model=partial")
    assert shown_count(page) == 34
    expect(page.locator(".tested")).to_contain_text("The data cannot separate partial from twin.")
    expect(page.locator(".tested")).to_contain_text("On 34 shared questions")
    expect(page.locator(".found")).to_contain_text("They differ on 1,")
    expect(page.locator("#viewer h2").first).to_contain_text("Number 3,")
    page.get_by_role("group", name="Left").get_by_label("Model").select_option(label="good")
    expect(page.locator(".tested")).to_contain_text("good is clearly ahead of partial.")
    settled(page).get_by_label("Topic", exact=True).first.select_option(label="cats")
    expect(page.locator(".tested")).to_contain_text("The data cannot separate good from partial.")
    assert shown_count(page) == 16


@pytest.mark.slow
def test_each_row_of_the_table_opens_its_own_test(page, base, lab):
    page.goto(base + COMPARE)
    rows = [row for row in table(lab, "quiz", "comparisons") if not row["split_by"]]
    addresses = page.locator("#comparisons tbody th a").evaluate_all("(links) => links.map((link) => link.href)")
    for row, address in zip(rows, addresses, strict=True):
        page.goto(address)
        claim = settled(page).locator(".tested .finding-line").inner_text()
        assert ("clearly ahead" in claim, shown_count(page)) == (row["separated"], row["questions"])
        assert claim.index(row["model"]) < claim.index(row["other_model"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "count"), [("isn't 33", 1), ('"number 33"', 1), ('"33 number"', 0), ("mended", 1), ("umber", 0)]
)
def test_a_ledgers_filter_finds_apostrophes_phrases_and_ids(page, base, typed, count):
    page.goto(base + links.study("daily"))
    page.locator("#questions").get_by_label("Search").fill(typed)
    expect(page.locator("#questions .card")).to_have_count(count)


@pytest.mark.slow
@pytest.mark.parametrize("path", [links.study("quiz"), links.study("quiz", "by", "topic"), COMPARE])
def test_the_shared_pages_have_no_fault_at_either_width(page, base, path):
    page.goto(base + path)
    page.locator("[aria-busy=true]").wait_for(state="detached")
    page.evaluate(AXE_SCRIPT)
    assert faults(page) == []
    page.set_viewport_size({"width": 390, "height": 844})
    assert faults(page) == []


def test_the_site_verifies(lab):
    assert litmus(lab, "verify", lab / "site").exit_code == 0
