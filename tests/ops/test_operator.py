"""What an operator reads in Dagster, from jobs as the UI launches them. `test_ui.py` looks at it in a browser."""

import shutil
from collections import Counter
from datetime import timedelta
from types import SimpleNamespace

import dagster as dg
import pytest

from litmus_pipeline.checks import data_docs, suites
from litmus_pipeline.checks.registry import CHECKS
from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.resources.instance import dagster_home
from litmus_pipeline.studies.loading import load_lab
from tests.ops.world import segment_of
from tests.support.labs import Calendar, make_lab, published_text, table
from tests.support.provider import Provider, Response, completion

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("operator")]

TODAY = utc_now().date()
EARLIER = TODAY - timedelta(days=2)
QUESTIONS = [{"id": f"q{number}", "text": f"Is {number} lucky?"} for number in range(12)]
LEDGER = {"kind": "ledger", "models": ["alpha", "pretend"], "questions": QUESTIONS, "baseline": {"days": 0}}
RUBRIC = {
    "kind": "rubric",
    "models": ["alpha"],
    "repeats": 1,
    "questions": [{"id": f"r{number}", "text": f"Greet guest {number}."} for number in range(3)],
    "judges": ["beta"],
    "min_votes": 1,
    "judge_prompt": {"version": "1", "text": "Is the reply polite?"},
    "fields": {"tone": {"one_of": ["polite", "rude"]}},
    "checks": [{"field": "tone", "points": {"polite": 1, "rude": 0}}],
}


def respond(request):
    """One of the ledger's replies is cut off, and one of the judge's calls fails."""
    if request["model"] == "beta":
        return Response(400, {"error": {"message": "Too long."}}) if "guest 0" in str(request) else '{"tone": "polite"}'
    return Response(200, completion("Let me thi", finish_reason="length")) if "Is 0 " in str(request) else "YES"


def launch(root, job="daily", day=TODAY, **settings):
    with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance:
        config = {
            "resources": {"lab": {"config": {"root": str(root), **settings}}},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        }
        return (
            build_definitions(root)
            .resolve_job_def(job)
            .execute_in_process(config, instance, partition_key=day and str(day), raise_on_error=False)
        )


def figures(result, asset):
    events = (event.materialization for event in result.get_asset_materialization_events())
    shown = [each for each in events if each.asset_key.path == [asset] and each.partition in (str(TODAY), None)]
    return {name: value.value for name, value in shown[0].metadata.items()}


def checks(result):
    return {each.check_name: each for each in result.get_asset_check_evaluations()}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A ledger that was asked two days ago and today, and a rubric study that began today."""
    with Provider(respond) as provider, pytest.MonkeyPatch.context() as patch:
        price = {"input": 1000, "output": 1000}
        routes = {"desk": {"api": "openai", "base_url": provider.url}, "stage": {"api": "simulated"}}
        names = {"alpha": "desk", "beta": "desk", "pretend": "stage"}
        models = {name: {"route": route, "maker": name, "price": price} for name, route in names.items()}
        root = make_lab(tmp_path_factory.mktemp("operator"), {"routes": routes, "models": models}, {"daily": LEDGER})
        collect(load_lab(root, Calendar(utc_now() - (TODAY - EARLIER))))
        make_lab(root, {"routes": routes, "models": models}, {"manners": RUBRIC})
        validated, validate = [], suites.validate
        patch.setattr(suites, "validate", lambda suite, rows: validated.append(suite) or validate(suite, rows))
        first = launch(root)
        patch.undo()
        assert first.success
        yield SimpleNamespace(root=root, first=first, validated=validated)


def test_each_check_is_evaluated_once_and_says_what_it_counted_on_which_days(lab):
    own = [check for checks in CHECKS.values() for check in checks]
    assert Counter(lab.validated) == Counter(check.suite for check in own)
    evaluations = lab.first.get_asset_check_evaluations()
    assert len(evaluations) == len(checks(lab.first)) > len(own)
    for each in evaluations:
        assert any(character.isdigit() for character in each.metadata["counted"].value), each.check_name
        assert str(TODAY) in each.metadata["days_covered"].value, each.check_name
    cut_off = checks(lab.first)["few_cut_off"]
    assert cut_off.passed
    replies = [
        row for study in ("daily", "manners") for row in table(lab.root, study, "answers") if row["outcome"] == "reply"
    ]
    flawed, simulated = (sum(row[name] for row in replies) for name in ("truncated", "simulated"))
    assert flawed >= 2
    assert cut_off.description == (
        f"{flawed} of {len(replies)} replies were cut off. Of the {len(replies)}, {simulated} are simulated. "
        f"Covers 2 days, from {EARLIER} to {TODAY}."
    )


def test_data_docs_list_every_check_and_are_no_part_of_the_site(lab):
    index = (data_docs.folder_of(lab.root) / "index.html").read_text()
    assert all(f'href="{check.name}.html"' in index for checks in CHECKS.values() for check in checks)
    assert "Data Docs" not in published_text(lab.root)
    pages = "".join(path.read_text() for path in data_docs.folder_of(lab.root).glob("*.html"))
    assert not any(words in pages for words in ("lucky", "Let me thi", "Greet"))


def test_a_days_totals_count_the_judges_keep_simulated_dollars_apart_and_outlast_an_idle_run(lab):
    day = figures(lab.first, "scored_replies")
    asks, votes = figures(lab.first, "raw_asks"), figures(lab.first, "raw_votes")
    assert (votes["replies"], votes["errors"], votes["cost_usd"]) == (2, 1, 0.002)
    assert (day["cost_usd"], day["errors"]) == (0.018, asks["errors"] + 1)  # with the judge's canary
    assert day["simulated_usd"] == asks["simulated_usd"] > 0
    again = figures(launch(lab.root), "raw_asks")
    assert (asks.pop("requests_in_this_step") > 0, again.pop("requests_in_this_step")) == (True, 0)
    assert again["replies"] == asks["replies"] + 1  # the canary, which came after this step had first reported
    assert (again["errors"], again["simulated_usd"]) == (asks["errors"], asks["simulated_usd"])


def test_a_past_days_fault_stays_red_and_one_run_after_the_mending_clears_everything(lab, tmp_path):
    root = shutil.copytree(lab.root, tmp_path / "lab")
    sound = (path := segment_of(root)).read_bytes()
    assert str(EARLIER) in str(path)
    path.write_bytes(sound + b" ")
    for day in (EARLIER, TODAY - timedelta(days=1), TODAY):
        result = launch(root, day=day)
        failed = checks(result)["originals_as_sealed"]
        assert (result.success, failed.passed) == (False, False)
        assert path.name in failed.description
    page = failed.metadata["data_docs"].value.removeprefix(f"{data_docs.address_of(root)}/")

    path.write_bytes(sound)
    result = launch(root, "publish")
    assert result.success
    assert checks(result)["originals_as_sealed"].passed
    assert path.name in (data_docs.folder_of(root) / page).read_text()
    graph = build_definitions(root).resolve_asset_graph()
    days = [str(EARLIER + timedelta(days=number)) for number in range(3)]
    with dg.DagsterInstance.from_config(str(dagster_home(root))) as instance:
        for key in (key for key in graph.materializable_asset_keys if graph.get(key).partitions_def):
            statuses = instance.get_status_by_partition(key, days, graph.get(key).partitions_def)
            assert "FAILED" not in [status.value for status in (statuses or {}).values() if status], key


def test_exporting_to_nowhere_fails_and_says_why(lab):
    result = launch(lab.root, "export", None)
    assert not result.success
    assert "nowhere to export to" in result.failure_data_for_node("exports").error.cause.message


@pytest.mark.parametrize("amount", [-1.0, float("nan")])
def test_a_cap_that_is_no_amount_is_refused_before_any_step(lab, amount):
    result = launch(lab.root, max_usd=amount)
    assert not result.success
    assert result.get_asset_materialization_events() == []
    assert any("max_usd" in str(event.event_specific_data) for event in result.all_events if event.is_failure)


def test_the_schedules_warn_of_spending_and_every_check_and_column_is_described(lab):
    definitions = build_definitions(lab.root)
    assert all("Switching it on can spend" in schedule.description for schedule in definitions.schedules)
    assert [sensor.name for sensor in definitions.sensors if not sensor.description] == []
    graph = definitions.resolve_asset_graph()
    assert [key for key in graph.asset_check_keys if not graph.get_check_spec(key).description] == []
    schemas = {
        event.asset_key: event.materialization.metadata.get("dagster/column_schema")
        for event in lab.first.get_asset_materialization_events()
    }
    columns = [(key, column) for key, schema in schemas.items() if schema for column in schema.value.columns]
    assert len(columns) > 100
    assert [(key.path[-1], column.name) for key, column in columns if not column.description] == []
