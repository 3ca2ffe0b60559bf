"""Labs as released versions wrote them, each with the tables that it published. None of these files may be changed.

`format-1` has all five kinds, an import, an error, a drift, a version change, an amendment and a dropped run. Every
reply in it is made up, and its records' `private` lists are empty so that it names no machine.
"""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from litmus_pipeline.checks import reconcile
from litmus_pipeline.collecting.collector import Order, collecting
from litmus_pipeline.collecting.planning import Planner
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.publishing import steps
from tests.support.labs import Calendar, build, table

pytestmark = pytest.mark.xdist_group("compat")

YEARS_LATER = Calendar(datetime(2031, 7, 1, tzinfo=UTC))

# What the method now defines differently, by study and table. Every other value must be as it was released.
REDEFINED = {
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


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def old(request):
    return request.param


@pytest.fixture(scope="module")
def published(old, tmp_path_factory):
    return build(shutil.copytree(old / "lab", tmp_path_factory.mktemp("old") / "lab"), YEARS_LATER, ask=False)


def test_it_publishes_the_same_rows(old, published):
    """A later version may add tables and columns."""
    studies = sorted((old / "tables").glob("*.json"))
    assert [path.stem for path in studies] == sorted(path.name for path in (old / "lab" / "studies").iterdir())
    for path in studies:
        for name, expected in json.loads(path.read_bytes()).items():
            found = table(published, path.stem, name)
            if (path.stem, name) == ("counts", "marks"):  # its order marks rest on one reply in each order
                expected = [row for row in expected if row["mark"] != "order_effect"]
            assert len(found) == len(expected), (path.stem, name)
            for row, wanted in zip(found, expected, strict=True):
                assert row.keys() >= wanted.keys()
                same = {column: wanted[column] for column in wanted.keys() - REDEFINED.get((path.stem, name), set())}
                assert {column: row[column] for column in same} == pytest.approx(same), (path.stem, name)


def test_its_record_is_only_added_to(old, published):
    before, after = old / "lab" / "data" / "raw", published / "data" / "raw"
    assert (after / "log.jsonl").read_bytes().startswith((before / "log.jsonl").read_bytes())
    runs = [{path.relative_to(raw): path.read_bytes() for path in raw.glob("runs/*/*")} for raw in (before, after)]
    assert runs[0] == runs[1] != {}


@pytest.mark.parametrize("study", ["counts", "rubric", "code"])
def test_nothing_that_was_settled_is_due_again(published, study):
    lab = open_lab(published, YEARS_LATER)
    planner = Planner(lab, lab.studies[study])
    runs = planner.history.runs
    assert runs
    assert [*planner.answers("daily"), *planner.reviews(runs), *planner.programs(runs)] == []


def test_the_originals_alone_give_the_same_copies(old, tmp_path):
    """As after a restore, since a backup holds no copies."""
    root = shutil.copytree(old / "lab", tmp_path / "lab", ignore=shutil.ignore_patterns("redacted"))
    with collecting(lab := open_lab(root, YEARS_LATER), Order()):
        store = steps.store_of(lab)
        assert reconcile.mismatch(reconcile.copies(store))
        steps.redact(store, list(lab.archive.runs.values()))
        reconcile.require(reconcile.copies(store))
