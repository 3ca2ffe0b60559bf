"""Questions and replies from DataFrames, and checking a lab from Python."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import litmus_pipeline
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.studies.history import StudyHistory
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import litmus, make_lab

SETTINGS = {"routes": {"sim": {"api": "simulated"}}, "models": {"alpha": {"route": "sim"}}}
COUNTS = {"kind": "counts", "models": ["alpha"], "repeats": 2}
QUESTIONS = pd.DataFrame({"id": [1, 2], "text": ["Größer?\nSay so.", "NA"]})


@pytest.fixture
def lab(tmp_path):
    return litmus_pipeline.open_lab(str(make_lab(tmp_path, SETTINGS, {})))


def files(lab):
    return {path: path.read_bytes() for path in lab.root.glob("studies/*/*")}


def calls(lab):
    history = StudyHistory(load_lab(lab.root), "quiz")
    return [call for run in history.runs for call in history.calls(run)]


def test_importing_the_package_loads_no_large_library():
    code = "import sys, litmus_pipeline; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "litmus_pipeline" in loaded
    assert not {"pandas", "pydantic", "duckdb", "dagster", "plotly"} & set(loaded)


def test_a_folder_that_is_no_lab_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"no litmus\.yaml"):
        litmus_pipeline.open_lab(tmp_path)


def test_questions_keep_their_text_ids_and_lists_and_check_agrees_with_the_command(lab):
    frame = QUESTIONS.assign(options=[np.array(["3", "4"]), None], answer_key=[3, np.nan]).set_index("id")
    lab.write_study("quiz", frame, **COUNTS)
    first, second = load_lab(lab.root).studies["quiz"].items
    assert (first.id, first.text, first.options, first.answer_key) == ("1", "Größer?\nSay so.", ["3", "4"], "3")
    assert (second.id, second.text, second.options, second.answer_key) == ("2", "NA", [], None)
    checked = lab.check("quiz")
    [by_command] = json.loads(litmus(lab.root, "check", "--json").stdout)["studies"]
    assert checked.calls == checked.studies[0].asks == by_command["asks"] == 4


@pytest.mark.parametrize(
    ("name", "frame", "settings", "message"),
    [
        ("quiz", QUESTIONS.assign(text=["Another?", "NA"]), COUNTS, r"questions, iloc\[0\]"),
        ("new", QUESTIONS.assign(text=["Why?", None]), COUNTS, r"questions, iloc\[1\]"),
        ("new", QUESTIONS, COUNTS | {"models": ["alpah"]}, "Did you mean 'alpha'"),
        ("new", QUESTIONS, COUNTS | {"title": object()}, "settings cannot be saved"),
        ("new", QUESTIONS.assign(note=[object(), None]), COUNTS, "DataFrame cannot be saved"),
        ("new", QUESTIONS.set_axis(["text", "text"], axis=1), COUNTS, "two columns"),
        ("new", ["Why?"], COUNTS, "Give a pandas DataFrame"),
        ("../new", QUESTIONS, COUNTS, "cannot name a study"),
        ("own", QUESTIONS, COUNTS, "will not replace it"),
    ],
)
def test_a_study_that_is_refused_leaves_the_lab_as_it_was(lab, name, frame, settings, message):
    make_lab(lab.root, SETTINGS, {"own": COUNTS | {"questions": [{"id": "a", "text": "Why?"}]}})
    for _ in range(2):
        lab.write_study("quiz", QUESTIONS, **COUNTS)
    collect(load_lab(lab.root), ["quiz"])
    before = files(lab)
    with pytest.raises(BadInput, match=message):
        lab.write_study(name, frame, **settings)
    assert files(lab) == before
    assert sorted(path.name for path in (lab.root / "studies").iterdir()) == ["own", "quiz"]


def test_replies_are_imported_exactly_and_once(lab):
    lab.write_study("quiz", QUESTIONS, **COUNTS)
    replies = pd.DataFrame(
        {
            "item": [1, 2],
            "model": pd.Categorical(["alpha", "alpha"]),
            "text": ["None\r\n  else", "0.10"],
            "asked_at": pd.to_datetime(["2026-03-02 23:30-05:00", None]),
            "output_tokens": [7, np.nan],
            "cost_usd": [1234.1, np.nan],
        }
    )
    with pytest.raises(BadInput, match=r"^the DataFrame of replies, iloc\[1\]: "):
        lab.import_replies("quiz", replies.assign(item=[1, 9]))
    summary = lab.import_replies("quiz", replies)
    assert (summary.replies, summary.undated, summary.runs[0]) == (2, 1, "quiz-2026-03-03-1")
    found = [(call.item, call.text, call.output_tokens, call.cost_usd) for call in calls(lab)]
    assert found == [("1", "None\r\n  else", 7, 1234.1), ("2", "0.10", None, None)]
    assert lab.import_replies("quiz", replies).known == 2
    assert lab.bill().empty
