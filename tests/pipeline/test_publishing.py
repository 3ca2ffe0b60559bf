"""What publishing does to the folder that it replaces, and how it ends when it is cut short."""

import shutil
import signal

import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.orchestration import pipeline
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, in_background, litmus, make_lab, small_ledger, table

pytestmark = [pytest.mark.xdist_group("pipeline"), pytest.mark.slow]


def test_a_folder_of_the_users_own_is_not_taken_for_the_site(tmp_path, provider):
    root = small_ledger(tmp_path, provider.url, 1, 1)
    (root / "site").mkdir()
    (root / "site" / "thesis.html").write_text("Mine.")
    result = litmus(root, "run")
    assert (result.exit_code, provider.requests) == (2, [])
    assert "thesis.html" in result.output
    assert (root / "site" / "thesis.html").read_text() == "Mine."


def test_a_linked_site_stays_linked_and_regains_the_checkout_that_a_kill_left_aside(tmp_path, provider):
    root, served = small_ledger(tmp_path / "lab", provider.url, 1, 1), tmp_path / "www"
    served.mkdir()
    (root / "site").symlink_to(served)
    (tmp_path / ".www.old" / ".git").mkdir(parents=True)
    build(root)
    assert (root / "site").is_symlink()
    assert {"index.html", ".git"} < {path.name for path in served.iterdir()}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lab", "www"]


def test_ctrl_c_in_a_build_ends_with_a_message_and_a_removed_study_stays(tmp_path, provider, monkeypatch):
    root = small_ledger(tmp_path, provider.url, 1, 1)
    collect(load_lab(root))
    shutil.rmtree(root / "studies")
    steps = {
        "dbt.task.build.BuildTask.run": ("publish", "--full"),
        "litmus_pipeline.warehouse.building.load_facts": ("run",),
        "litmus_pipeline.publishing.publish.write_site": ("run",),
    }
    for step, command in steps.items():
        with monkeypatch.context() as patch:
            patch.setattr(step, lambda *arguments: signal.raise_signal(signal.SIGINT))
            result = litmus(root, *command)
        assert (result.exit_code, "was interrupted" in result.output) == (1, True), result.output
        assert not list(root.glob("*site*"))
    assert len(table(build(root), "daily", "answers")) == len(provider.requests) == 1


def test_a_lab_with_no_study_publishes_a_site(tmp_path):
    result = litmus(make_lab(tmp_path, {"title": "Soon"}, {}), "run")
    assert (result.exit_code, "Nothing was due" in result.output) == (0, True), result.output
    assert "Soon" in (tmp_path / "site" / "index.html").read_text()


def test_sigterm_between_jobs_stops_a_run_that_a_script_put_in_the_background(tmp_path, provider, monkeypatch):
    run = pipeline.collect

    def then_terminated(*arguments):
        run(*arguments)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(pipeline, "collect", then_terminated)
    with in_background():
        result = litmus(small_ledger(tmp_path, provider.url, 1, 1), "run")
    assert (result.exit_code, "was interrupted" in result.output) == (1, True), result.output
