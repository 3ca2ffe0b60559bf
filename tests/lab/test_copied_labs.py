"""A lab that is cloned, moved or checked out on Windows, and what it must not publish."""

import shutil
import subprocess

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.extras import command_for
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.loading import load_lab
from tests.lab.world import World
from tests.support.labs import content, litmus, table
from tests.support.provider import Provider
from tests.verify.forging import replace

pytestmark = [pytest.mark.xdist_group("copied"), pytest.mark.slow]

PRICE = 7.654321
SECRET = "the editor's private remark"


def published_text(root):
    files = (path for path in (root / "site").rglob("*") if path.is_file() and "static" not in path.parts)
    return "\n".join(content(path).decode(errors="ignore") for path in files)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A lab that has published twice. In between, `counts` stopped publishing its costs and a column."""
    folder = tmp_path_factory.mktemp("original")
    with Provider() as provider:
        world = World(folder / "lab", provider, "counts", "ledger")
        (plan := folder / "elsewhere" / "plan.md").parent.mkdir()
        plan.write_text("We ask twice.")
        world.settings["models"]["eve"]["price"] = {"input": PRICE, "output": PRICE}
        rows = [{"id": "q", "text": "Is it?", "remark": SECRET, "topic": "numerology", "owner": "never listed"}]
        world.studies["counts"] |= {"models": ["eve"], "plan": str(plan), "questions": rows}
        world.studies["counts"]["publish_columns"] = ["remark", "topic"]
        assert litmus(world.write(), "run").exit_code == 0
        world.before = published_text(world.root)
        world.head = load_lab(world.root).archive.log.head
        shutil.copytree(world.root / "data" / "raw", folder / "older")
        world.studies["counts"] |= {"publish_costs": False, "publish_columns": ["topic"]}
        assert litmus(world.write(), "publish").exit_code == 0
        provider.requests.clear()
        yield world


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original.root, tmp_path / "lab")


@pytest.mark.parametrize("command", [["run"], ["publish"], ["check"], ["drop", "x", "--reason", "y"]])
@pytest.mark.parametrize("lacks", [["data"], ["data", "site"], ["data", "litmus.record"]])
def test_a_clone_without_the_record_is_refused(original, copy, command, lacks):
    subprocess.run(["rm", "-r", *lacks], cwd=copy, check=True)
    result = litmus(copy, *command)
    assert (result.exit_code, original.provider.requests, (copy / "data" / "raw").exists()) == (2, [], False)
    assert "record is missing" in result.output
    assert "litmus restore" in " ".join(result.output.split())


def test_a_record_older_than_its_site_is_refused(original, copy):
    shutil.rmtree(copy / "data")
    shutil.copytree(original.root.parent / "older", copy / "data" / "raw")
    result = litmus(copy, "run")
    assert (result.exit_code, published_text(copy)) == (2, published_text(original.root))
    assert "older than site" in result.output


@pytest.mark.parametrize("older", [False, True])
def test_the_advised_restore_mends_a_clone(original, copy, tmp_path, older):
    assert litmus(copy, "backup", tmp_path / "lab.tar.gz").exit_code == 0
    shutil.rmtree(copy / "data")
    if older:
        shutil.copytree(original.root.parent / "older", copy / "data" / "raw")
    assert litmus(copy, "restore", tmp_path / "lab.tar.gz", copy).exit_code == 0
    collect(load_lab(copy))
    assert original.provider.requests == []


def test_costs_prices_and_columns_leave_the_site_whenever_the_study_says_so(original):
    after = published_text(original.root)
    assert all(word in original.before and word not in after for word in (str(PRICE), "private remark"))
    assert "numerology" in after
    raw = "".join(content(path).decode() for path in original.root.glob("site/raw/runs/counts-*/*"))
    assert "0.001" not in raw
    assert "cost_usd" not in table(original.root, "counts", "answers")[0]
    assert {row["cost_usd"] for row in table(original.root, "ledger", "answers")} == {0.001}


def test_a_path_and_an_unlisted_column_are_never_published(original):
    for text in (original.before, published_text(original.root)):
        assert "We ask twice." in text
        assert "/elsewhere" not in text
        assert "never listed" not in text


def test_a_site_verifies_from_a_windows_checkout_with_the_usual_litter(original, copy):
    site = copy / "site"
    assert (site / ".gitattributes").read_text() == "* -text\n"
    for path in site.rglob("*"):
        if path.is_file() and path.suffix not in (".parquet", ".gz", ".png"):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    for name in (".nojekyll", ".DS_Store", "raw/.DS_Store", "data/ledger/Thumbs.db"):
        (site / name).write_bytes(b"\0")
    result = litmus(copy, "verify", site, "--since", original.head, "--originals")
    assert result.exit_code == 0, result.output
    assert "Windows line ends" in result.output
    assert "was redacted anew" in result.output

    record = next(site.glob("raw/runs/ledger-*/*-0001.jsonl.gz"))
    replace(record, "YES", "NO")
    result = litmus(copy, "verify", site)
    assert result.exit_code == 1
    assert record.name in result.output


@pytest.mark.parametrize("second", ["bob", "alice/projects", "carol"])
def test_a_lab_under_another_home_is_not_edited_but_a_real_edit_is(tmp_path, provider, monkeypatch, second):
    homes = tmp_path.parent.parent / "homes"
    text = f"Is {homes}/alice/projects/x safer than {homes}/bob/x?"
    monkeypatch.setenv("HOME", f"{homes}/alice")
    world = World(tmp_path / "first", provider, "ledger", "counts")
    world.studies["ledger"]["prompt"] = f"It is {{date}}. {text}"
    for study in world.studies.values():
        study["questions"] = [{"id": "q", "text": text}]
    world.collect()
    monkeypatch.setenv("HOME", f"{homes}/{second}")
    world.root = world.root.rename(tmp_path / "second")
    assert litmus(world.root, "check").exit_code == 0
    assert world.collect() == world.collect() == []
    assert not any("/alice" in path.read_text() for path in world.root.glob("data/raw/config/*"))

    world.studies["counts"]["questions"][0]["text"] = text.replace("alice", "mallory")
    with pytest.raises(BadInput, match="has been edited"):
        load_lab(world.write())


@pytest.mark.parametrize(
    ("origin", "command"),
    [
        ('{"url": "file:///src/my%20litmus", "dir_info": {}}', "pip install '/src/my litmus[s3]'"),
        ('{"url": "file:///src/litmus", "dir_info": {"editable": true}}', "pip install --editable '/src/litmus[s3]'"),
        (
            '{"url": "https://example.org/litmus.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}',
            "pip install 'litmus-pipeline[s3] @ git+https://example.org/litmus.git@abc'",
        ),
        (None, "pip install '.[s3]'"),
    ],
)
def test_an_extra_is_installed_from_where_litmus_came(origin, command):
    assert command_for("s3", origin) == command
