"""Running a lab and reading its results from Python: in a thread, and in a notebook's kernel."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import litmus_pipeline
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.errors import BadInput
from litmus_pipeline.orchestration.pipeline import instance_of
from litmus_pipeline.resources.instance import home_of, home_variable
from litmus_pipeline.studies.loading import load_lab, open_settings
from tests.docs.pages import ROOT
from tests.ops.world import Webhook, ledger
from tests.pilot.world import pilot
from tests.support.labs import published_text, small_ledger
from tests.support.provider import Provider

pytestmark = pytest.mark.slow
QUESTION = pd.DataFrame({"id": ["q"], "text": ["Soup?"], "options": ["Yes|No"], "answer_key": ["Yes"]})
COUNTS = {"kind": "counts", "models": ["alpha"], "max_tokens": 1000}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """A run off the main thread that meets its cap, beside a piloted draft and a study that is not valid."""
    with Provider() as provider, Webhook() as webhook, ThreadPoolExecutor() as pool:
        root = ledger(tmp_path_factory.mktemp("it's [a] lab"), provider, webhook, max_tokens=1000)
        lab = litmus_pipeline.open_lab(root)
        lab.write_study("quiz", QUESTION, **COUNTS, repeats=50, publish_costs=False)
        lab.write_study("unseen", QUESTION.assign(text="A private question?"), **COUNTS, draft=True)
        pilot(root, study="unseen")
        (root / "studies" / "broken").mkdir()
        (root / "studies" / "broken" / "study.yaml").write_text("kind: nonsense")
        provider.requests.clear()
        result = pool.submit(lab.run, max_usd=0.01).result()
        return SimpleNamespace(lab=lab, result=result, requests=provider.requests, alerts="\n".join(webhook.texts))


def test_a_cap_a_draft_and_an_invalid_study_behave_as_for_the_command(ran):
    calls = ran.result.calls
    assert (calls.replies, calls.replies + calls.unsent, calls.budget_reached) == (len(ran.requests), 54, True)
    assert 0.004 < calls.spent_usd <= 0.01
    assert (ran.result.complete, ran.result.exit_status, list(ran.result.invalid)) == (False, 2, ["broken"])
    assert all(words in ran.alerts for words in (f"{calls.unsent} unsent", "nonsense"))
    assert "unseen" in set(ran.lab.bill()["study"])
    assert "A private question" not in published_text(ran.lab.root)
    with pytest.raises(BadInput, match="draft: true"):
        ran.lab.run("unseen")
    with pytest.raises(BadInput, match="an amount"):
        ran.lab.run(max_usd=-1)
    assert ran.lab.publish().site == ran.result.site


def test_dagsters_telemetry_stays_off_in_a_folder_with_brackets(ran, monkeypatch):
    import dagster as dg

    monkeypatch.setenv("DAGSTER_HOME", home_variable(home_of(ran.lab.root)))
    with instance_of(open_settings(ran.lab.root)) as ours, dg.DagsterInstance.get() as the_uis:
        assert (ours.telemetry_enabled, the_uis.telemetry_enabled) == (False, False)
        assert the_uis.get_run_ids() == ours.get_run_ids() != []


def test_sql_sees_each_published_table_as_it_is_published(ran):
    files = list(ran.result.site.glob("data/*/*.parquet"))
    assert set(ran.lab.sql("show tables")["name"]) == {path.stem for path in files}
    for study, name in (("daily", "totals"), ("daily", "answers"), ("quiz", "answers"), ("quiz", "estimates")):
        table = ran.lab.table(study, name)
        assert len(table)
        pd.testing.assert_frame_equal(ran.lab.sql(f"from {name} where study = '{study}'")[table.columns], table)
    found = ran.lab.sql("select study, count(cost_usd) as costs, sum(1) > 0, sum(0) from answers group by 1 order by 1")
    assert found.to_numpy().tolist() == [["daily", 4, True, 0], ["quiz", 0, True, 0]]
    assert found.dtypes.iloc[-1] == "Int64"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from stg_calls", "The published tables are: .*answers"),
        ("from QUESTION", "The published tables are"),
        ("from read_text('{settings}')", "disabled"),
        ("drop view answers", "only be read"),
        ("selec 1", "syntax error"),
    ],
)
def test_sql_sees_nothing_else(ran, query, message):
    with pytest.raises(BadInput, match=message):
        ran.lab.sql(query.format(settings=ROOT / "pyproject.toml"))


def test_a_wrong_name_lists_the_charts_and_each_of_them_is_drawn(ran):
    for study in ("daily", "quiz"):
        with pytest.raises(BadInput, match="Its charts are: ") as refusal:
            ran.lab.figure(study, "pie")
        figures = [ran.lab.figure(study, name) for name in str(refusal.value)[:-1].split(": ")[-1].split(", ")]
        assert all(figure.layout.title.text for figure in figures)
        assert any("alpha" in figure.to_json() for figure in figures)
    with pytest.raises(BadInput, match="no study 'unseen' is published"):
        ran.lab.figure("unseen", "pie")


def test_the_example_notebook_draws_its_chart_and_an_interrupt_loses_no_call(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    paid = small_ledger(tmp_path / "paid", provider.url, models=1, questions=100)
    notebook = nbformat.read(ROOT / "docs" / "examples" / "quiz.ipynb", 4)
    interrupted = nbformat.v4.new_code_cell("litmus_pipeline.open_lab('paid').run()")
    interrupted.metadata.tags = ["raises-exception"]
    notebook.cells.append(interrupted)
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})

    def interrupting(request):
        if request is provider.requests[0]:
            os.kill(client.km.provisioner.pid, signal.SIGINT)
        time.sleep(1)
        return "YES"

    provider.respond = interrupting
    client.execute()
    outputs = [output for cell in notebook.cells[:-1] for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any("█ 54 of 54 asks" in output.get("text", "") for output in outputs)
    [chart] = [found for output in outputs if (found := output.get("data", {}).get("application/vnd.plotly.v1+json"))]
    assert "(simulated)" in chart["layout"]["title"]["text"]
    assert all(model in str(chart["data"]) for model in ("alpha", "beta", "gamma"))

    assert interrupted.outputs[-1].ename == "Interrupted"
    sent, provider.respond = len(provider.requests), lambda request: "YES"
    assert 0 < sent < 100
    assert collect(load_lab(paid)).replies == 100 - sent
    assert len(provider.requests) == 100
