"""A lab with pictures and a weekly study with search, from its first call to `verify`."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.studies.loading import load_lab
from tests.media.world import CAMERA, EXCERPT, RUBRIC, picture, with_citations
from tests.site.conftest import browser  # noqa: F401
from tests.support.labs import Calendar, build, litmus, make_lab, published_text, table
from tests.support.provider import Provider

pytestmark = pytest.mark.slow

LARGE = picture(1, (580, 580))  # 1 MB
CLOCK = "What time is it here?"
WEEKS = [
    ["https://www.example.org/a", "https://news.example.org/b", "javascript:alert(1)", "https://example.co.uk/"],
    ["https://example.org/c"],
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    clock, weeks = Calendar(), list(WEEKS)

    def respond(request):
        if request["model"] == "j":
            return '{"kind": true}'
        if "tools" not in request:
            return "Noon"
        if "boots" in str(request["messages"]):
            return with_citations("1. Bolt", ["https://boots.example.net/private"])
        return with_citations("1. Acme\n2. Bolt", weeks[0])

    with Provider(respond) as provider:
        models = {name: {"route": "r", "maker": name} for name in "mj"}
        settings = {"routes": {"r": {"api": "openrouter", "base_url": provider.url}}, "models": models}
        study = {"kind": "counts", "models": ["m"], "questions": "q.csv"}
        studies = {
            "clocks": study | {"repeats": 10},
            "shoes": study | {"repeats": 2, "answer": "names", "search": True, "every": "week"},
            "judged": study | RUBRIC | {"repeats": 1, "search": True},
        }
        files = {
            "studies/clocks/q.csv": f"id,text,image\none,{CLOCK},noon.png\ntwo,{CLOCK},b.jpg\n",
            "studies/judged/q.csv": "id,text\nshoes,Which shoes are best?\n",
            "studies/shoes/q.csv": "id,text\nshoes,Which shoes are best?\nboots,Which boots are best?\n",
        }
        root = make_lab(tmp_path_factory.mktemp("media"), settings, studies, files)
        (root / "studies" / "clocks" / "noon.png").write_bytes(LARGE)
        (root / "studies" / "clocks" / "b.jpg").write_bytes(picture(2, form="jpeg"))
        build(root, clock)
        shutil.copytree(root / "site", root / "first" / "site")
        weeks.pop(0)
        clock.advance(days=7)
        withhold(load_lab(root, clock), "clocks", "it shows a person", item="two")
        boots = next(row["call"] for row in table(root, "shoes", "citations") if row["item"] == "boots")
        withhold(load_lab(root, clock), "shoes", "it cites a private page", call=boots)
        return build(root, clock)


def test_a_picture_is_stored_once_and_published_once(root):
    for folder in ("data/raw", "site"):
        files = [path for path in (root / folder).rglob("*") if path.is_file() and "plotly" not in path.name]
        assert [path.parent.name for path in files if path.stat().st_size > len(LARGE) / 2] == ["pictures"]
    text = published_text(root)
    assert not any(words in text for words in (CAMERA, EXCERPT, "noon.png"))


def test_a_picture_is_shown_with_its_question_and_withheld_with_it(root):
    page = "site/studies/clocks/items/{}.html"
    assert [path.suffix for path in sorted(root.glob("first/site/raw/pictures/*"), key=lambda p: p.suffix)] == [
        *(".jpeg", ".png")
    ]
    assert "raw/pictures/" in (root / "first" / page.format("two")).read_text()
    (left,) = root.glob("site/raw/pictures/*")
    assert "raw/pictures/" not in (root / page.format("two")).read_text()
    # The other question has the same words, and stays.
    assert all(words in (root / page.format("one")).read_text() for words in (left.name, CLOCK))


def test_citations_are_listed_in_order_and_withheld_with_their_reply(root):
    rows = [row for row in table(root, "shoes", "citations") if row["edition"] == 1]
    own = [(row["position"], row["url"], row["domain"]) for row in rows if row["item"] == "shoes"]
    domains = ["example.org", "example.org", None, "example.co.uk"]
    assert own == list(zip(range(1, 5), WEEKS[0], domains, strict=True)) * 2
    assert sum(row["item"] == "boots" for row in rows) == 1


def test_a_domain_counts_once_for_each_reply_in_each_edition(root):
    rows = table(root, "shoes", "domains")
    assert {(row["edition"], row["domain"]): (row["replies"], row["out_of"]) for row in rows} == {
        (1, "example.org"): (2, 3),
        (1, "example.co.uk"): (2, 3),
        (1, "example.net"): (1, 3),
        (2, "example.org"): (2, 4),
        (2, "example.co.uk"): (0, 4),
        (2, "example.net"): (2, 4),
    }
    assert "The sources that m cites" in (root / "site" / "studies" / "shoes" / "sources.html").read_text()


def test_a_page_that_quotes_a_reply_links_its_sources(root):
    pages = "".join(path.read_text() for path in (root / "site" / "studies" / "judged").rglob("*.html"))
    assert set(re.findall(r'href="([^"]*)" rel="nofollow', pages)) == set(WEEKS[0]) - {"javascript:alert(1)"}
    assert "<b>Page" not in pages


def test_the_site_verifies_until_a_picture_is_changed(root, tmp_path):
    result = litmus(root, "verify", root)
    assert result.exit_code == 0, result.output
    site = shutil.copytree(root / "site", tmp_path / "site")
    (path,) = site.glob("raw/pictures/*")
    path.write_bytes(picture(3))
    assert f"{path.name}: this file has changed" in litmus(root, "verify", site).output


def test_the_viewer_shows_pictures_and_links_only_web_addresses(root, browser):  # noqa: F811
    page = browser.new_page()
    page.goto((root / "site" / "runs" / "clocks-2026-03-02-1" / "index.html").as_uri() + "?item=one")
    expect(page.locator(".pictures img")).to_have_js_property("naturalWidth", 580)
    page.goto((root / "site" / "runs" / "shoes-2026-03-02-1" / "index.html").as_uri() + "?item=shoes")
    cited = page.locator(".cited").first
    expect(cited).to_contain_text("javascript:alert(1)")
    links = [(link.get_attribute("href"), link.inner_text()) for link in cited.locator("a").all()]
    assert links == [(WEEKS[0][n - 1], f"<b>Page {n}</b>") for n in (1, 2, 4)]
