import shutil

import pytest

from litmus_pipeline.record.events import Redacted
from litmus_pipeline.studies.loading import load_lab
from tests.support import labs
from tests.verify.forging import entries, head, rechain, replace

pytestmark = pytest.mark.xdist_group("verify")


@pytest.fixture
def lab(ledger_lab, tmp_path):
    return shutil.copytree(ledger_lab, tmp_path / "lab")


@pytest.mark.slow
def test_originals_prove_the_copies_until_one_is_touched(lab, verify):
    result = verify("--lab", lab, "--originals")
    assert result.exit_code == 0, result.output
    assert "Originals: all 21" in result.output
    (original,) = (lab / "data/raw/runs/daily-2026-01-03-1").glob("*-0001.jsonl")
    replace(original, "YES", "YEZ")
    result = verify("--lab", lab, "--originals")
    assert result.exit_code == 1
    assert f"{original}: this file has changed" in result.output


@pytest.mark.slow
def test_a_copy_that_the_lab_itself_logged_must_still_follow_from_its_original(lab, verify):
    copy = next(load_lab(lab).archive.log.events(Redacted))
    replace(lab / f"site/raw/{copy.file}.gz", '"tea"', '"tee"')
    rechain(lab / "site")
    shutil.copy(lab / "site/raw/log.jsonl", lab / "data/raw")
    result = verify("--lab", lab, "--originals")
    assert result.exit_code == 1
    assert f"raw/{copy.file}.gz:2: the site has" in result.output


@pytest.mark.slow
def test_a_lab_that_was_probed_and_announced_but_never_ran_and_whose_log_is_torn(tmp_path, verify):
    settings = {"routes": {"sim": {"api": "simulated"}}, "models": {"new": {"route": "sim"}}}
    study = {"kind": "ledger", "models": ["new"], "questions": [{"id": "soup", "text": "Is soup a meal?"}]}
    root = labs.make_lab(tmp_path / "new", settings, {"daily": study | {"draft": False}})
    assert labs.litmus(root, "check", "--live").exit_code == 0
    labs.build(root, ask=False)
    with (root / "data/raw/log.jsonl").open("ab") as log:
        log.write(b'{"format":1,"prev')
    result = verify(labs.build(root, ask=False) / "site", "--originals", "--lab", root)
    assert result.exit_code == 0, result.output
    assert {"opened", "announced"} <= {entry["what"]["event"] for entry in entries(root / "site")}


@pytest.mark.slow
def test_since_reports_new_redactions_drops_and_amendments(lab, verify):
    kept, count = head(lab / "site"), len(entries(lab / "site"))
    assert "Nothing published was changed or removed.\n" in verify(lab, "--since", kept.upper()).output
    with (lab / "litmus.yaml").open("a") as settings:
        settings.write("publish_costs: false\n")
    assert labs.litmus(lab, "drop", "daily-2026-01-03-1", "--reason", "wrong tape").exit_code == 0
    labs.build(lab, ask=False)
    result = verify(lab, "--since", kept, "--originals", "--lab", lab)
    assert result.exit_code == 0, result.output
    assert f"its {count} entries stand" in result.output
    assert result.output.count("was redacted anew: the lab no longer publishes costs") == 21
    assert "run daily-2026-01-03-1 was dropped: wrong tape" in result.output
    assert "the configuration of the lab was amended" in result.output
