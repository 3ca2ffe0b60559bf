"""Labs as released versions wrote them, each with the tables that it published. None of these files may be changed.

`format-1` has all five kinds, an import, an error, a drift, a version change, an amendment and a dropped run.
`format-2` has all five kinds, an import, a dropped run, a withheld reply and question, a pilot, a draft, an article and
a renamed model. Every reply is made up, and the records' `private` lists are empty so that they name no machine.
"""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from litmus_pipeline.checks.evaluation import evaluate
from litmus_pipeline.checks.registry import COPIES
from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.common import workers
from litmus_pipeline.publishing import steps
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.verifying import verify_site
from tests.support.labs import Calendar, build, published_text, table

pytestmark = pytest.mark.xdist_group("compat")

YEARS_LATER = Calendar(datetime(2031, 7, 1, tzinfo=UTC))

# What the method has defined differently since a format was released, by study and table.
# Every other value must be as it was released.
SINCE_FORMAT_2 = {}
SINCE_FORMAT_1 = {
    # Intervals are clustered, and one match or reply has none.
    ("arena", "board"): {"rating_low", "rating_high", "ballot_low", "ballot_high"},
    ("arena", "judges"): {"low", "high"},
    # A rank, an order mark and a disagreement each need a test.
    ("rubric", "board"): {"agreed_low", "agreed_high", "rank"},
    ("rubric", "frontier"): {"rank"},
    ("counts", "orders"): {"changes"},
    ("counts", "order_effects"): {"points_changed"},
    ("ledger", "questions"): {"disagree"},
    # No share pools two versions.
    ("ledger", "latest"): {"same_share", "same_low", "same_high"},
    ("ledger", "months"): {"yes_share", "yes_low", "yes_high"},
    ("ledger", "totals"): {"yes_share", "yes_low", "yes_high"},
    ("ledger", "overview"): {"yes_share", "yes_low", "yes_high", "drift_low", "drift_high"},
}
REDEFINED = {"format-1": [SINCE_FORMAT_1, SINCE_FORMAT_2], "format-2": [SINCE_FORMAT_2]}
DRAFTS = {"unready"}


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def old(request):
    return request.param


@pytest.fixture(scope="module")
def published(old, tmp_path_factory):
    """On two cores, as a large lab is. `verify` then makes the same site on one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "LEAST_CALLS", 1)
        return build(shutil.copytree(old / "lab", tmp_path_factory.mktemp("old") / "lab"), YEARS_LATER, ask=False)


def test_it_publishes_the_same_rows(old, published):
    """A later version may add tables and columns."""
    studies = sorted((old / "tables").glob("*.json"))
    assert [path.stem for path in studies] == sorted({p.name for p in (old / "lab" / "studies").iterdir()} - DRAFTS)
    for path in studies:
        for name, expected in json.loads(path.read_bytes()).items():
            found = table(published, path.stem, name)
            if (old.name, path.stem, name) == ("format-1", "counts", "marks"):  # they rest on one reply in each order
                expected = [row for row in expected if row["mark"] != "order_effect"]
            assert len(found) == len(expected), (path.stem, name)
            redefined = {column for since in REDEFINED[old.name] for column in since.get((path.stem, name), ())}
            for row, wanted in zip(found, expected, strict=True):
                assert row.keys() >= wanted.keys()
                if path.stem == "counts" and (wanted.get("answer") or "").islower():  # now in its commonest spelling
                    row = row | {"answer": row["answer"].lower()}
                same = {column: wanted[column] for column in wanted.keys() - redefined}
                assert {column: row[column] for column in same} == pytest.approx(same), (path.stem, name)


def test_its_record_is_only_added_to(old, published):
    before, after = old / "lab" / "data" / "raw", published / "data" / "raw"
    assert (after / "log.jsonl").read_bytes().startswith((before / "log.jsonl").read_bytes())
    runs = [{path.relative_to(raw): path.read_bytes() for path in raw.glob("runs/*/*")} for raw in (before, after)]
    assert runs[0] == runs[1] != {}


@pytest.mark.parametrize("study", ["counts", "rubric", "code"])
def test_nothing_that_was_settled_is_due_again(published, study):
    lab = load_lab(published, YEARS_LATER)
    planner = Planner(lab, lab.studies[study])
    runs = planner.history.runs
    assert runs
    assert [*planner.answers("daily"), *planner.reviews(runs), *planner.programs(runs)] == []


def test_no_day_that_was_asked_is_due_again(old, tmp_path):
    root = shutil.copytree(old / "lab", tmp_path / "lab")
    last = max(run.day for run in load_lab(root).archive.runs.values() if run.study == "arena")
    lab = load_lab(root, Calendar(datetime(last.year, last.month, last.day, 23, tzinfo=UTC)))
    assert [due for name in ("ledger", "arena") for due in Planner(lab, lab.studies[name]).answers("daily")] == []


@pytest.mark.slow
def test_its_site_verifies(published):
    assert list(verify_site(published / "site", lab=published))


@pytest.mark.parametrize("old", [Path(__file__).parent / "format-2"], indirect=True, ids=["format-2"])
def test_what_was_private_stays_private_and_an_article_keeps_its_number(old, published):
    text = published_text(published)
    assert [word for word in ("Quince Lane", "Medlar Wharf", "damsons") if word in text] == []
    assert "2 of 2 (100%)" in (published / "site" / "articles" / "soup.html").read_text()


def test_the_originals_alone_give_the_same_copies(old, tmp_path):
    """As after a restore, since a backup holds no copies."""
    root = shutil.copytree(old / "lab", tmp_path / "lab", ignore=shutil.ignore_patterns("redacted"))
    with collecting(lab := load_lab(root, YEARS_LATER), RunOptions()):
        store = steps.store_of(lab)
        before = evaluate(COPIES, store).counts["records"]
        steps.redact(store, list(lab.archive.runs.values()))
        after = evaluate(COPIES, store)
        assert after.passed
        assert after.counts["records"] > before
