"""Importing into calls that `litmus reopen` made unsent."""

import shutil
from pathlib import Path

import pytest

from litmus_pipeline.errors import BadInput
from litmus_pipeline.operations.reopening import reopen
from litmus_pipeline.studies.loading import load_lab
from tests.importing.kitchen import NOW, calls, save, take


@pytest.mark.parametrize("study", ["poll", "judged"])
def test_a_reopened_call_takes_an_imported_reply_once(tmp_path, study):
    root = shutil.copytree(Path(__file__).parents[1] / "executor/lab-0.2.0", tmp_path / "lab")
    before = shutil.copytree(root, tmp_path / "before")
    reopen(load_lab(root, lambda: NOW))
    unsent = next(call for call in calls(root, study) if call.outcome == "unsent")
    file = save(tmp_path / "a.csv", [{"item": unsent.item, "model": unsent.model, "text": "YES"}])
    with pytest.raises(BadInput, match="is already in run"):
        take(before, study, file)
    assert take(root, study, file).replies == 1
    assert take(root, study, file).known == 1
    assert [call.text for call in calls(root, study) if call.item == unsent.item and call.source] == ["YES"]
