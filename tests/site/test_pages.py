"""What holds for every page of a site, checked without a browser."""

import json
import re
import shutil
from collections import Counter
from html import unescape
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.common.files import sha256
from litmus_pipeline.kinds.pagekit import links
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.publishing.publish import publish_site
from litmus_pipeline.studies.loading import load_lab
from tests.site import awkward
from tests.site.awkward import ITEM, KINDS, MARKUP, MODEL, QUESTION, REPLY, TITLE
from tests.site.reading import broken_links, read_pages, resolve
from tests.site.viewer import selected
from tests.support.labs import Calendar, build, content, table
from tests.support.provider import too_long

pytestmark = pytest.mark.xdist_group("site")

ATOM = "{http://www.w3.org/2005/Atom}"
NO_VALUE = re.compile(r"\b(None(?!:? [a-z])|nan|NaN|0 of 0)\b")


def test_no_link_or_anchor_is_broken(site, pages):
    assert broken_links(site, pages) == []


def test_a_missing_file_or_anchor_would_be_found(tmp_path):
    addresses = ["#here", "a.html?q=1#here", "#gone", "b.html", "/a.html"]
    (tmp_path / "a.html").write_text('<p id="here">' + "".join(f'<a href="{each}">' for each in addresses))
    assert [address for _, address in broken_links(tmp_path, read_pages(tmp_path))] == ["#gone", "/a.html", "b.html"]


def test_no_page_has_an_id_twice(pages):
    counts = Counter((name, each) for name, page in pages.items() for each in page.values("id"))
    assert [place for place, count in counts.items() if count > 1] == []


def test_long_replies_make_no_page_larger_than_a_megabyte(site, pages):
    assert {name: page.size for name, page in pages.items() if page.size > 1_000_000} == {}
    assert [row["text"] for row in table(site.parent, "code", "answers")].count(awkward.LONG_REPLY.strip()) == 14


def test_markup_and_template_syntax_stay_text(site, pages):
    for name, page in pages.items():
        assert [tag for tag, own in page.tags if tag in ("img", "u") or "onerror" in own] == [], name
        paths = (urlsplit(address).path for address in page.values("href", "src"))
        assert not any("planted" in path for path in paths if "--" not in path), name
        assert '>"49' not in page.text, name
        assert TITLE in page.text, name
    for kind in KINDS:
        own = "".join(page.text for name, page in pages.items() if name.startswith(f"studies/{kind}/"))
        assert all(text in own for text in (f"{kind} {MARKUP}", QUESTION, MODEL)), kind
        assert any(REPLY in call["text"] for call in selected(site, f"runs/{kind}-2026-03-03-1/index.html", "")), kind


def test_the_feed_holds_the_findings_as_text_and_links_to_pages(site, pages):
    entries = ElementTree.parse(site / "feed.xml").findall(f"{ATOM}entry")
    titles = [entry.findtext(f"{ATOM}title") for entry in entries]
    assert [title.partition(" as ")[0] for title in titles] == [f"{MODEL} is now served"]
    assert {resolve("feed.xml", entry.find(f"{ATOM}link").get("href"))[0] for entry in entries} <= pages.keys()


def test_simulated_replies_are_labelled_on_every_page_that_names_their_model(pages):
    naming = {name: page.text for name, page in pages.items() if re.search(r"\b(alpha|gamma)\b", page.text)}
    assert len(naming) > 30
    assert [name for name, text in naming.items() if "simulated" not in text.lower()] == []
    assert "Simulated." not in pages[links.model(MODEL).lstrip("/")].text


@pytest.mark.parametrize(("kind", "others"), [("arena", "opponents or judges"), ("rubric", "judges")])
def test_a_real_model_among_simulated_ones_is_not_called_simulated(lab, site, kind, others):
    assert all(row["simulated"] for row in table(lab, kind, "board"))
    heads = re.findall(r'<th scope="row">.*?</th>', (site / links.study(kind).lstrip("/")).read_text())
    found = (re.search(r'<a [^>]*>([^<]*)</a>.*badge simulated">([^<]*)', head) for head in heads)
    labels = {(unescape(match[1]), match[2]) for match in found if match}
    assert {(MODEL, f"simulated {others}"), ("alpha", "simulated")} <= labels
    assert (MODEL, "simulated") not in labels


def test_every_column_of_every_download_with_rows_is_explained(site):
    for path in site.glob("data/*/*.csv"):
        page = (site / "studies" / path.parent.name / "data.html").read_text()
        section = page.split(f'id="table-{path.stem}"')[1].split("<h2")[0]
        explained = re.findall(r'class="column"><code>(\w+)</code></th><td>\s*\S.{3,}?</td>', section, re.DOTALL)
        header, _, rows = path.read_text(encoding="utf-8-sig").partition("\n")
        assert explained == (header.replace('"', "").split(",") if rows else []), path


def test_each_reply_names_its_line_of_a_raw_file_and_both_fingerprints(site, pages):
    row = next(row for row in table(site.parent, "ledger", "answers") if row["model"] == MODEL and row["item"] == ITEM)
    name = links.run(row["run"]).lstrip("/")
    [call] = selected(site, name, f"#c-{row['call']}")
    (address, anchor), line = call["file"], call["line"]
    shown, raw = (site / name).read_text(), content(site / resolve(name, address)[0].lstrip("/"))
    slot = json.loads(raw.splitlines()[int(line) - 1])["slot"]
    assert (slot["item"], slot["model"], slot["repeat"]) == (ITEM, MODEL, row["repeat"])
    original = (site.parent / "data" / "raw" / row["file"]).read_bytes()
    fingerprints = re.findall('class="hash">(\\w+)', shown.split(f'id="{anchor.partition("#")[2]}"')[1])[:2]
    assert fingerprints == [sha256(original), sha256(raw)]


def test_the_front_page_leads_with_a_finding_and_the_counts_behind_it(site):
    headline = (site / "index.html").read_text().split('class="headline"')[1].split("</section>")[0]
    bars = re.findall(r'title="([^"]+)"', headline.split('<div class="strip">')[1])
    assert bars == ["2 Mar 2026: 16 YES and 0 NO in 24 replies", "3 Mar 2026: 8 YES and 8 NO in 24 replies"]


def test_the_page_for_a_wrong_address_needs_no_other_file(pages):
    assert pages["404.html"].values("href", "src") == ["data:,", "/"]


def test_no_heading_has_a_variable_unfilled(site):
    headings = (re.findall(r"<(?:h[1-3]|title|figcaption)\b.*", path.read_text()) for path in site.rglob("*.html"))
    assert [each for own in headings for each in own if "{size}" in each] == []


def test_the_panel_page_says_that_there_are_no_labels(pages):
    assert "This study has no labels" in pages["studies/rubric/panel.html"].text


def test_a_findings_date_is_written_like_every_other(pages):
    assert "3 Mar 2026 it was served" in pages["findings.html"].text
    assert not re.search(r"\d{4}-\d\d-\d\d", pages["findings.html"].text)


def test_the_method_page_gives_the_settings_that_were_used(pages):
    text = pages["method.html"].text
    assert "first asked 8 times a day for 2 days" in text
    assert f"Independence\n{MARKUP}" in text


def test_a_later_build_keeps_the_pages_of_unchanged_runs_but_not_an_edited_one(lab, tmp_path):
    root = shutil.copytree(lab, tmp_path / "lab")
    kept, edited = (root / "site" / "runs" / f"ledger-2026-03-0{day}-1" / "index.html" for day in (2, 3))
    (tmp_path / "kept").hardlink_to(kept)
    written = edited.read_bytes()
    edited.write_bytes(written.replace(b"NO", b"ON"))
    opened = load_lab(root)
    with opened.locked():
        publish_site(opened, RunStore(opened.archive, opened.cache, logged_studies(opened.archive)))
    assert kept.samefile(tmp_path / "kept")
    assert edited.read_bytes() == written


@pytest.mark.slow
def test_a_lab_that_withholds_costs_shows_none_anywhere(site, tmp_path):
    money = re.compile(
        r'\$\d|0\.0731\b|15\.19\b|"(?!half_)\w*(?:usd|cost|price)\w*": ?[\d{]|\bcost per\b|\bcost_usd,', re.I
    )

    def folders_with_money(site):
        files = [path for path in site.rglob("*.*") if path.suffix != ".parquet" and path.parent.name != "static"]
        return {path.relative_to(site).parts[0] for path in files if money.search(content(path).decode())}

    assert folders_with_money(site) >= {"raw", "data", "runs", "studies"}
    private = awkward.build_lab(tmp_path, publish_costs=False) / "site"
    assert folders_with_money(private) == set()
    assert [path.name for path in private.glob("data/*/*.parquet") if re.search(b"usd|cost_", path.read_bytes())] == []
    assert broken_links(private, read_pages(private)) == []


@pytest.mark.slow
def test_a_lab_with_no_runs_and_then_with_only_errors_publishes_sensible_pages(tmp_path, provider):
    def sensible(site):
        pages = read_pages(site)
        assert broken_links(site, pages) == []
        assert [name for name, page in pages.items() if NO_VALUE.search(page.text)] == []
        return pages

    provider.respond = too_long
    routes = {"desk": {"api": "openai", "base_url": provider.url}}
    awkward.write_lab(tmp_path, provider.url, routes=routes | {"rehearsal": {"api": "simulated", "error_rate": 1}})
    assert "Nothing has been asked yet." in sensible(build(tmp_path, Calendar(), ask=False) / "site")["index.html"].text
    front = sensible(build(tmp_path, Calendar()) / "site")["index.html"].text
    assert len(re.findall(r"\b([1-9]\d*) calls?, \1 errors?", front)) == len(KINDS)
