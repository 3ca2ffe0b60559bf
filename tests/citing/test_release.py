"""One lab with two studies, a draft, an article and an authority, and the release of one study."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
import yaml

import litmus_pipeline
from litmus_pipeline import open_lab
from litmus_pipeline.verifying import rebuilding
from tests.citing.authority import Authority
from tests.site.reading import broken_links, read_pages
from tests.support import labs

pytestmark = pytest.mark.slow

SETTINGS = {
    "title": "Kitchen lab",
    "about": "Read [our essay](/articles/essay.html), and [the method](/method.html).",
    "css": "own.css",
    "routes": {"sim": {"api": "simulated"}},
    "models": {name: {"route": "sim", "price": {"input": 1, "output": 2}} for name in ("a", "b")},
}
FILES = {
    "studies/soup/plan.md": "We expect broth to be a meal.",
    "articles/essay.md": "---\ntitle: An essay\ndate: 2026-01-01\n---\nZebras were our other subject.\n",
    "static/own.css": "body {}",
}


def ledger(**questions):
    return {"kind": "ledger", "models": ["a", "b"], "questions": [{"id": i, "text": t} for i, t in questions.items()]}


STUDIES = {
    "soup": ledger(broth="Is broth a meal?", cook="Did the walrus poison the soup?") | {"plan": "plan.md"},
    "other": ledger(one="Are zebras horses?", two="Do zebras dream at night?"),
    "unready": ledger(one="Is the narwhal ready?") | {"draft": True},
}


def succeeds(root, *arguments):
    result = labs.litmus(root, *arguments)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with Authority(tmp_path_factory.mktemp("authority")).serving() as authority:
        root = labs.build(labs.make_lab(folder / "lab", SETTINGS | {"timestamps": authority.url}, STUDIES, FILES))
        succeeds(root, "withhold", "soup", "--item", "cook", "--reason", "It accuses someone")
        succeeds(root, "withhold", "other", "--item", "two", "--reason", "A keeper of zebras complained")
        early = labs.litmus(root, "release", "soup", "--out", folder / "early.zip")
        labs.build(root, ask=False)
        calls = len(authority.requests)
        labs.build(root)
        said = succeeds(root, "release", "soup", "--out", folder / "soup.zip")
        assert calls == len(authority.requests) == 4  # the plan, the first ask of `other`, and two publishes
    with ZipFile(folder / "soup.zip") as zipped:
        zipped.extractall(folder / "soup")
    return SimpleNamespace(
        root=root, zip=folder / "soup.zip", folder=folder / "soup", roots=authority.roots, early=early, said=said
    )


def test_it_verifies_alone_and_fails_when_one_cell_is_edited(made, tmp_path, monkeypatch):
    rebuild, built = rebuilding.rebuild, []

    def once(archive, _):
        built[:] = built or [rebuild(archive, tmp_path)]
        return built[0]

    monkeypatch.setattr(rebuilding, "rebuild", once)
    said = succeeds(tmp_path, "verify", made.zip, "--roots", made.roots)
    for line in ("release of study soup", "all 4 are signed", "1 in all, are omitted", "Verified."):
        assert line in said
    with ZipFile(made.zip) as old, ZipFile(edited := tmp_path / "edited.zip", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, data.replace(b",a,", b",z,", 1) if name == "data/soup/totals.csv" else data)
    result = labs.litmus(tmp_path, "verify", edited)
    assert (result.exit_code, "data/soup/totals.csv, row" in result.output) == (1, True), result.output


def test_omitted_entries_pass_neither_in_a_site_nor_for_an_earlier_head(made, tmp_path):
    copy = shutil.copytree(made.folder, tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_text())
    assert "omits entries before" in labs.litmus(tmp_path, "verify", copy, "--since", manifest["head"]).output
    (copy / "manifest.json").write_text(json.dumps(manifest | {"study": ""}))
    result = labs.litmus(tmp_path, "verify", copy)
    assert (result.exit_code, "only a release may" in result.output) == (1, True)


def test_it_is_the_same_bytes_again_from_a_copy_of_the_lab_and_from_python(made, tmp_path):
    release = open_lab(shutil.copytree(made.root, tmp_path / "moved")).release("soup", f"{tmp_path}/again.zip")
    assert "licence" in release.notes[-1]
    assert (tmp_path / "again.zip").read_bytes() == made.zip.read_bytes()


def test_it_holds_the_sites_tables_and_nothing_withheld_private_or_of_another_study(made):
    text = "\n".join(labs.readable(path) for path in made.folder.rglob("*") if path.is_file()).lower()
    assert "is broth a meal?" in text
    assert [word for word in ("walrus", "zebras", "narwhal", "unready", "/tsa", str(made.root)) if word in text] == []
    for table in (made.root / "site/data/soup").iterdir():
        assert (made.folder / "data/soup" / table.name).read_bytes() == table.read_bytes()
    heads = {json.loads((each / "manifest.json").read_text())["head"] for each in (made.folder, made.root / "site")}
    assert len(heads) == 1


def test_its_pages_have_no_dead_link_and_say_who_dated_the_plan(made):
    assert broken_links(made.folder, read_pages(made.folder)) == []
    pages = "".join(path.read_text() for path in made.folder.rglob("*.html"))
    assert pages.count("<a>") == pages.count("<a>our essay</a>") > 0
    for site in (made.folder, made.root / "site"):
        assert "third party dated this plan" in (site / "studies/soup/index.html").read_text()
    assert "third party dated" not in (made.root / "site/studies/other/index.html").read_text()


def test_it_has_a_citation_and_says_what_holds_without_a_licence(made):
    citation = yaml.safe_load((made.folder / "CITATION.cff").read_text())
    assert (citation["authors"], citation["type"]) == ([{"name": "Kitchen lab"}], "dataset")
    assert citation["title"].endswith("(simulated)")
    assert citation["identifiers"][0]["value"] in made.said
    assert "keeps all rights" in (made.folder / "LICENSE").read_text()
    assert "keeps all rights" in made.said


READ_CROISSANT = """
import json, sys, mlcroissant
dataset = mlcroissant.Dataset(sys.argv[1])
assert not dataset.metadata.issues.warnings
print(json.dumps({table.id: list(dataset.records(table.id)) for table in dataset.metadata.record_sets}, default=str))
"""


def test_croissant_reads_every_table(made):
    # In this process, mlcroissant's logging would later close the stream in which pytest captures output.
    rows = json.loads(subprocess.check_output([sys.executable, "-c", READ_CROISSANT, made.folder / "croissant.json"]))
    tables = {
        path.stem: litmus_pipeline.load(made.folder, "soup", path.stem) for path in made.folder.rglob("*.parquet")
    }
    assert {name: len(each) for name, each in rows.items()} == {name: len(each) for name, each in tables.items()}
    assert [row["totals/yes"] for row in rows["totals"]] == list(tables["totals"]["yes"])


def test_what_has_not_passed_the_gate_is_refused(made, tmp_path):
    assert (made.early.exit_code, "Run `litmus publish`" in made.early.output) == (2, True)
    assert not made.zip.with_name("early.zip").exists()
    root = shutil.copytree(made.root, tmp_path / "lab")
    labs.make_lab(root, SETTINGS | {"publish_costs": False}, {"new": ledger(one="Is it new?")})
    for study, fault in (("unready", "draft"), ("new", "private"), ("soop", "soup"), ("soup", "litmus publish")):
        result = labs.litmus(root, "release", study, "--out", tmp_path / "no.zip")
        assert (result.exit_code, fault in result.output) == (2, True), result.output
    assert not (tmp_path / "no.zip").exists()
