"""What `litmus check` finds in articles, notes and `static/`."""

import shutil

import pytest

from litmus_pipeline.errors import BadInput
from litmus_pipeline.publishing.articles.checking import check_writing
from litmus_pipeline.publishing.own_files import in_the_way
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.writing import read_writing
from tests.support.labs import litmus, make_lab
from tests.writing.world import SETTINGS, on_day, unwritten_lab, write_article, write_notes


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    return unwritten_lab(tmp_path_factory.mktemp("asked") / "lab")


@pytest.fixture
def root(asked, tmp_path):
    return shutil.copytree(asked, tmp_path / "lab")


def fault(root):
    with pytest.raises(BadInput) as raised:
        check_writing(load_lab(root, on_day(0)))
    return str(raised.value).removeprefix(f"{root}/")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{chrat daily x}}", "Did you mean 'chart'?"),
        ("{{chart dayly x}}", "unknown study 'dayly'. Did you mean 'daily'?"),
        ("{{chart daily}}", "Write it as {{chart STUDY CHART}}"),
        ("{{chart daily x", "never closed"),
        ("{{chart daily x model=alpha}}", "a chart takes no model="),
        ("See {{chart daily x}}", "a paragraph of its own"),
        ("[{{number daily totals yes}}](x)", "brings its own link"),
        ("{{number daily total yes}}", "Did you mean 'totals'?"),
        ("{{number daily totals yes/replys}}", "no column 'replys'. Did you mean 'replies'?"),
        ("{{number daily totals yes modle=alpha}}", "Did you mean 'model'?"),
        ("{{number daily totals yes model=big alpha}}", "quotation marks around a value"),
        ('{{number daily totals yes model="big}}', "cannot be read from"),
        ("{{table daily totals}}", "It has: item, model"),
        ("{{table daily totals yes rows=0}}", "from 1 to 200"),
        ('{{table daily totals yes labels="A, B"}}', "one label for each"),
        ("{{chart daily x as-of=03/02/2026}}", "year first"),
        ("{{chart daily x as-of=2026-03-01}}", "Its record begins on 2026-03-02"),
        ("{{chart daily x as-of=2026-03-05}}", "yet to come"),
        ("{{reply daily 0123456789abcdef}}", "has no reply"),
    ],
)
def test_a_bad_reference_is_named_with_its_line(root, text, message):
    above = "A paragraph that goes on:\n" if "number" in text else "\n"
    write_article(root, f"Words.\n\n{above}{text}\n")
    assert (found := fault(root)).startswith("articles/tea.md:8: ")
    assert message in found


@pytest.mark.parametrize(
    ("top", "body", "start"),
    [
        ("date: 2026-03-02", "", "articles/tea.md:2: "),
        ("title: Tea\ndate: 03/02/2026", "", "articles/tea.md:3: "),
        ("title: Tea: a story\ndate: 2026-03-02", "", "articles/tea.md:2: this is not valid YAML"),
        ("title: Tea\ndate: 2026-03-02\nimage: logo.svg", "", "articles/tea.md:4: 'logo.svg' is the wrong type"),
        (
            "title: Tea\ndate: 2026-03-02",
            "![A cup](https://example.org/a.png)",
            "articles/tea.md:5: a page loads nothing",
        ),
        ("title: Tea\ndate: 2026-03-02", "![A cup](../../.env)", "articles/tea.md:5: static/ has no file"),
    ],
)
def test_bad_front_matter_and_pictures(root, top, body, start):
    write_article(root, body, top=top)
    assert fault(root).startswith(start)


def test_the_command_reports_it(root):
    write_article(root, "{{chart dayly x}}")
    result = litmus(root, "check")
    assert (result.exit_code, "tea.md:5: unknown study" in result.output) == (2, True)


def test_a_draft_is_left_out_and_a_later_date_waits(root):
    write_article(root, "{{not yet", "draft", "title: A\ndate: 2026-03-02\ndraft: true")
    write_article(root, "Soon.", "soon", "title: B\ndate: 2026-03-05")
    assert check_writing(load_lab(root, on_day(0))) == ["articles/soon.md will be published on 2026-03-05, in UTC."]
    published = [[each.name for each in read_writing(load_lab(root, on_day(day))).articles] for day in (0, 1)]
    assert published == [[], ["soon"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"study": "dayly"}, "Did you mean 'daily'?"),
        ({"study": "daily", "question": "tee"}, "Did you mean 'tea'?"),
        ({"model": "bet"}, "Did you mean 'beta'?"),
        ({"study": "daily", "reply": "abc"}, "has no reply 'abc'"),
        ({"question": "tea"}, "names no study"),
        ({"study": "daily", "by": ""}, "this row has no 'by'"),
    ],
)
def test_a_bad_note_is_named_with_its_line(root, row, message):
    write_notes(root, {"study": "daily", "text": "Fine."}, {"text": "Not fine."} | row)
    assert (found := fault(root)).startswith("notes.csv:3: ")
    assert message in found


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("index.html", "Litmus's own"),
        ("INDEX.html", "Litmus's own"),
        ("findings.2.html", "Litmus's own"),
        ("Raw/log.jsonl", "Litmus's own"),
        ("static/site.css", "Litmus's own"),
        ("my photo.png", "Use only letters"),
        ("Logo.svg", "is the same name"),
    ],
)
def test_a_file_of_static_cannot_take_a_name_that_is_taken(root, name, message):
    make_lab(root, SETTINGS, {}, {f"static/{name}": "mine"})
    assert message in fault(root)


def test_nor_any_other_name_that_the_site_turns_out_to_have(tmp_path):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra" / "page.html").touch()
    names = ("extra/mine.html", "extra/PAGE.html", "Extra/mine.html", "extra", "extra/page.html/mine")
    found = [in_the_way(tmp_path, name) for name in names]
    assert found == [None, "extra/page.html", "extra", "extra", "extra/page.html"]


@pytest.mark.parametrize(
    ("target", "message"),
    [("../litmus.yaml", "outside"), ("../data", "outside"), (".DS_Store", "no published"), ("link", "no published")],
)
def test_a_link_leads_only_to_a_published_file_of_the_folder(root, target, message):
    (root / "static" / "alias.svg").symlink_to("logo.svg")
    assert "alias.svg" in read_writing(load_lab(root)).files
    (root / "static" / "link").symlink_to(target)
    assert (found := fault(root)).startswith("static/link: ")
    assert message in found


def test_a_file_that_hosts_refuse_or_that_holds_a_key(root, monkeypatch):
    with (root / "static" / "film.mp4").open("wb") as file:
        file.truncate(25 * 2**20 + 1)
    assert fault(root).startswith("static/film.mp4: it holds 25.0 MiB")
    monkeypatch.setenv("DESK_KEY", key := "made-up-key-0123456789")
    desk = {"api": "openai", "base_url": "http://127.0.0.1/v1", "key_env": "DESK_KEY"}
    make_lab(root, SETTINGS | {"routes": SETTINGS["routes"] | {"desk": desk}}, {}, {"static/film.mp4": key})
    assert (found := fault(root)).startswith("static/film.mp4: this holds one of the lab's keys")
    assert key not in found


@pytest.mark.parametrize(
    ("line", "message"),
    [("accent: #0b6e4f", "in quotation marks"), ("accent: 'red;}'", "not a colour"), ("logo: lgo.svg", "'logo.svg'?")],
)
def test_a_bad_setting_of_the_look(root, line, message):
    make_lab(root, {name: value for name, value in SETTINGS.items() if not line.startswith(name)}, {})
    (root / "litmus.yaml").write_text(f"{line}\n{(root / 'litmus.yaml').read_text()}")
    assert (found := fault(root)).startswith("litmus.yaml:1: ")
    assert message in found
