"""An article on its published page, as the record moves on."""

import re
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from litmus_pipeline.common.cache import Cache
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.gate.commands import withhold
from litmus_pipeline.publishing.articles import embeds
from litmus_pipeline.record.events import Dropped
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import build, make_lab, published_text, table
from tests.writing.world import SCRIPT, SETTINGS, STUDY, first_reply, on_day, page, story, write_article

pytestmark = [pytest.mark.xdist_group("writing"), pytest.mark.slow]


def numbers(root):
    return re.findall(r'class="embedded"[^>]*>([^<]*)', story(root))


def tea(root):
    return next(row for row in table(root, "daily", "totals") if (row["item"], row["model"]) == ("tea", "alpha"))


def test_references_give_the_tables_values_with_their_date_and_links(written):
    yes, html = tea(written)["yes"], story(written)
    assert numbers(written) == ["3", f"{yes} of 3 ({round(100 * yes / 3)}%)"]
    assert (
        "replies.html?item=tea&amp;model=alpha&amp;role=answer&amp;route=rehearsal&amp;answer=YES&amp;until=2026-03-04"
        in html
    )
    assert re.findall(r'<th scope="row">(\w+)</th><td class="num"><a [^>]*>(\d)', html) == [
        ("beta", "3"),
        ("alpha", "3"),
    ]
    figures = re.findall(r"<figure.*?</figure>", html, re.DOTALL)
    assert ["4 Mar 2026" in figure and "imulated" in figure for figure in figures] == [True] * 3
    assert f"#c-{first_reply(written).id}" in figures[2]


def test_the_writers_html_stays_text_and_headings_follow_the_title(written):
    html = page(written)
    assert SCRIPT not in html
    assert "<b>time" not in html + page(written, "index.html")
    assert "&lt;script&gt;alert(1)" in html
    assert "<h2>The chart</h2>" in html
    assert '<img src="../logo.svg" alt="Our mark" /> <code>{{code}}</code> {{braces}}' in html


def test_it_is_on_the_front_page_and_in_the_feed(written):
    front = page(written, "index.html")
    assert (
        front.index("We ask about tea.</p>") < front.index("with simulated replies") < front.index("articles/tea.html")
    )
    [entry] = ElementTree.parse(written / "site" / "feed.xml").findall("{*}entry")
    assert entry.find("{*}title").text == "Tea <b>time</b>"
    assert entry.find("{*}summary").text.startswith("With simulated replies. On tea, alpha gave 3 replies.")
    assert entry.find("{*}link").get("href") == "https://example.org/lab/articles/tea.html"


def test_later_days_and_amendments_leave_it_the_same_and_cost_one_rebuild(root, monkeypatch):
    before, rebuilds, as_it_stood = page(root), [], embeds.as_it_stood
    monkeypatch.setattr(embeds, "as_it_stood", lambda *given: rebuilds.append(given[1]) or as_it_stood(*given))
    make_lab(root, SETTINGS, {"daily": STUDY | {"parse": {"pattern": "Never: (yes|no)"}}})
    for day in (1, 2):
        build(root, on_day(day))
        assert (tea(root)["replies"], tea(root)["other"]) == (3 + day, 3 + day)
        assert page(root) == before
    assert rebuilds == [on_day(0)().date()]


def test_what_is_taken_down_later_leaves_it_and_a_stranger_recomputes_it(root):
    before, reply = numbers(root), first_reply(root)
    build(root, on_day(1))
    assert "<blockquote>" in story(root)
    withhold(lab := load_lab(root, on_day(1)), "daily", "It names a private person.", call=reply.id)
    lab.archive.append(Dropped(run=reply.run, reason="The clock was wrong."))
    build(root, on_day(1), ask=False)
    assert numbers(root) == before
    assert "<blockquote>" not in story(root)
    assert "It names a private person." in story(root)
    assert "since dropped: The clock was wrong." in story(root)
    assert any(line.startswith("Pages: all") for line in verify_site(root / "site"))

    cache = Cache(lab.cache)
    made = cache.get("embeds", None, dict[str, embeds.Embed])
    cache.put(
        "embeds", None, {key: replace(each, text="30") if each.text == "3" else each for key, each in made.items()}
    )
    (root / "site/index.html").unlink()  # or there would be nothing to do
    build(root, on_day(1), ask=False)
    with pytest.raises(CheckFailed, match=r"articles.*\.html:\d+: the site has .*30 replies"):
        list(verify_site(root / "site"))


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("{{chart daily timeline.tee}}", "had no chart 'timeline.tee'. Did you mean 'timeline.tea'"),
        ("{{number daily totals yes model=alpha}}", "had 2 that fit. Add a filter, such as item='soup'"),
        ("{{number daily totals yes model=alpah}}", "no such row with model='alpah'. Did you mean 'alpha'"),
        ("{{table daily totals model%}}", "the column model holds no numbers"),
        ("{{reply daily 0123456789abcdef}}", "had no reply '0123456789abcdef'"),
    ],
)
def test_a_reference_that_does_not_resolve_stops_the_publish(root, reference, message):
    before = page(root, "manifest.json")
    write_article(root, f"Words.\n\n{reference}\n")
    with pytest.raises(BadInput, match=rf"articles/tea\.md:7: .*{message}"):
        build(root, on_day(0), ask=False)
    assert page(root, "manifest.json") == before


def test_a_broken_article_stops_no_asking_and_leaves_the_last_site(root):
    before = page(root, "manifest.json")
    (root / "articles" / "tea.md").write_text("No front matter.")
    with pytest.raises(BadInput, match=r"tea\.md:1: this article has no front matter"):
        build(root, on_day(1))
    archive = load_lab(root).archive
    assert sum(sealed.settled for sealed in archive.segments["daily-2026-03-05-1"]) == 4
    assert page(root, "manifest.json") == before


def test_deleted_words_leave_the_site_and_amend_no_study(root):
    (root / "articles" / "tea.md").unlink()
    (root / "notes.csv").write_text("study,text,by\ndaily,Second thoughts.,The editor\n")
    build(root, on_day(0), ask=False)
    everything = published_text(root).encode()
    assert [words in everything for words in (b"Second thoughts", b"On the study", b"On tea, alpha")] == [
        True,
        False,
        False,
    ]
    assert len(load_lab(root).archive.configs["daily"]) == 1
    assert "Articles</a>" not in page(root, "index.html")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("studies/daily/index.html", "On the study. &lt;script&gt;"),
        ("studies/daily/items/tea.html", "On the question."),
        ("models/beta.html", "On the model."),
        ("articles/tea.html", "On the reply."),
    ],
)
def test_a_note_stands_on_its_subject_as_a_persons(written, path, words):
    [note] = re.findall(r'<div class="editors-note".*?</div>', page(written, path), re.DOTALL)
    assert words in note
    assert "A person's judgement, by The editor." in note


def test_the_labs_own_files_and_look_are_published(written):
    for name in ("logo.svg", "style/own.css", "CNAME", ".well-known/security.txt"):
        assert (written / "site" / name).read_bytes() == (written / "static" / name).read_bytes()
    assert not (written / "site" / ".DS_Store").exists()
    html = page(written, "models/beta.html")
    assert '<link rel="stylesheet" href="../style/own.css">' in html
    assert '<a href="https://creativecommons.org/licenses/by/4.0/" rel="license">CC-BY-4.0</a>' in html
    assert '<meta property="og:url" content="https://example.org/lab/models/beta.html">' in html
    [card] = re.findall(r'og:image" content="https://example.org/lab/([^"]+)', html)
    assert (written / "site" / card).read_bytes().startswith(b"\x89PNG")
