"""The assets and checks one at a time, as the UI launches them, on a lab that the first release wrote."""

import shutil
from pathlib import Path

import dagster as dg
import pytest

from litmus_pipeline.checks.registry import CHECKS
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.orchestration.pipeline import QUIET
from litmus_pipeline.studies.loading import open_settings
from litmus_pipeline.warehouse import database
from tests.support.labs import litmus, table

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("assets")]

OLD_LAB = Path(__file__).parents[1] / "compat" / "format-1" / "lab"
REFINING = ["redacted_asks", "parsed_answers", "judge_votes", "scored_replies"]
DAY_ASSETS = ["raw_asks", "raw_votes", "executions", *REFINING]


class Operator:
    def __init__(self, folder):
        self.root = shutil.copytree(OLD_LAB, folder / "lab")
        self.instance = dg.DagsterInstance.ephemeral(tempdir=str(folder))
        self.definitions = build_definitions(self.root)
        self.graph = self.definitions.resolve_asset_graph()
        self.job = self.definitions.resolve_implicit_global_asset_job_def()
        self.archive = open_settings(self.root).archive
        self.days = sorted({str(run.day) for run in self.archive.runs.values()})

    def run(self, assets=(), checks=None, first=None, last=None):
        """With no `checks` given, those of the assets come along."""
        keys = {dg.AssetKey(name) for name in assets}
        job = self.job.get_subset(asset_selection=keys, asset_check_selection=checks)
        days = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
        return job.execute_in_process(
            run_config=QUIET,
            instance=self.instance,
            partition_key=None if last else first,
            tags=days if last else None,
            raise_on_error=False,
        )

    def publish(self):
        """The whole job, for one day."""
        job = self.definitions.resolve_job_def("publish")
        return job.execute_in_process(QUIET, self.instance, self.days[0], raise_on_error=False)

    def cause(self, result):
        assert not result.success
        return self.instance.get_run_by_id(result.run_id).tags["litmus/cause"]

    def verdicts(self, result):
        logs = self.instance.all_logs(result.run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
        return [entry.dagster_event.event_specific_data for entry in logs]

    def partition_for(self, name):
        if partitions := self.graph.get(dg.AssetKey(name)).partitions_def:
            return partitions.get_first_partition_key() if name == "archived_asks" else self.judged_day
        return None

    @property
    def judged_day(self):
        return next(str(run.day) for run in self.archive.runs.values() if run.study == "rubric")

    def row_counts(self):
        with database.connect(self.root / "data" / "cache") as connection:
            tables = connection.execute("select table_schema, table_name from information_schema.tables").fetchall()
            return {name: connection.table(".".join(name)).shape[0] for name in tables}

    def colours(self, name):
        key = dg.AssetKey(name)
        statuses = self.instance.get_status_by_partition(key, self.days, self.graph.get(key).partitions_def)
        return {day: status and status.value for day, status in statuses.items()}


def shown(result):
    events = (event.materialization for event in result.get_asset_materialization_events())
    return {
        (each.asset_key.path[-1], each.partition): {name: v for name, v in each.metadata.items() if name != "seconds"}
        for each in events
    }


def downloads(root):
    return {path: path.read_bytes() for path in (root / "site" / "data").rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    operator = Operator(tmp_path_factory.mktemp("assets"))
    assert operator.publish().success
    assert table(operator.root, "rubric", "board")
    return operator


@pytest.mark.parametrize("name", [*DAY_ASSETS, "archived_asks", "ledger_totals"])
def test_an_asset_runs_alone_and_shows_the_same_again(operator, name):
    log = operator.archive.log.path.read_bytes()
    first, second = (operator.run([name], first=operator.partition_for(name)) for _ in range(2))
    assert (first.success, second.success) == (True, True)
    assert list(shown(first)) == [(name, operator.partition_for(name))]
    assert shown(first) == shown(second)
    assert operator.archive.log.path.read_bytes() == log


def test_answers_are_counted_apart_from_the_votes_that_were_added_to_their_run(operator):
    result = operator.run(["parsed_answers", "judge_votes"], set(), day := operator.judged_day)
    runs = [run.id for run in operator.archive.runs.values() if str(run.day) == day]
    roles = [slot.role for run in runs for slot in operator.archive.slots(run)]
    votes = roles.count("judge") + roles.count("reader")
    assert votes
    assert [figures["dagster/partition_row_count"].value for figures in shown(result).values()] == [
        len(roles) - votes - roles.count("execution"),
        votes,
    ]


def test_facts_alone_keeps_dbts_tables_and_the_site_comes_out_the_same(operator):
    counts, files = operator.row_counts(), downloads(operator.root)
    assert counts["main", "answers"]
    assert operator.run(["facts"]).success
    assert operator.row_counts() == counts
    assert operator.run(["site"]).success
    assert downloads(operator.root) == files


def test_the_columns_have_types_and_study_before_and_after_a_materialization(operator):
    defined = build_definitions(operator.root).resolve_asset_graph().get(dg.AssetKey("answers")).metadata
    materialized = shown(operator.run(["answers"], set()))["answers", None]
    for schema in (defined["dagster/column_schema"], materialized["dagster/column_schema"].value):
        columns = {column.name: column for column in schema.columns}
        assert [columns[name].type for name in ("study", "day", "truncated")] == ["VARCHAR", "DATE", "BOOLEAN"]
        assert columns["study"].description
        assert "UTC day" in columns["day"].description


def test_each_check_runs_alone(operator):
    """dbt's tests all take one path, so one stands for them."""
    keys = sorted(operator.graph.asset_check_keys)
    names = {check.name for checks in CHECKS.values() for check in checks}
    own = [key for key in keys if key.name in names]
    assert len(own) == len(names)
    for key in [*own, next(key for key in keys if key.name.startswith("grain"))]:
        result = operator.run([], {key})
        assert (result.success, shown(result)) == (True, {}), key
        assert {each.asset_check_key for each in operator.verdicts(result)} == {key}


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    """With no cache, as after an upgrade, so that reading the studies meets the damage too."""
    operator = Operator(tmp_path_factory.mktemp("damaged"))
    operator.day = operator.days[1]
    run = next(run for run in operator.archive.runs.values() if str(run.day) == operator.day)
    operator.file = operator.archive.segments[run.id][0].file
    with (operator.archive.root / operator.file).open("ab") as file:
        file.write(b" ")
    return operator


def assert_blamed(damaged, result):
    failed = [each for each in damaged.verdicts(result) if not each.passed and each.severity.value == "ERROR"]
    assert not result.success
    assert failed[0].check_name == "originals_as_sealed"
    assert all(damaged.file in each.description for each in failed)
    assert damaged.file in damaged.cause(result)


def test_a_backfill_over_a_damaged_day_names_its_file_and_turns_only_that_day_red(damaged):
    assert_blamed(damaged, damaged.run(["redacted_asks"], first=damaged.days[0], last=damaged.days[-1]))
    assert damaged.colours("redacted_asks") == dict.fromkeys(damaged.days, "MATERIALIZED") | {damaged.day: "FAILED"}


def test_a_check_run_alone_covers_every_day(damaged):
    key = dg.AssetCheckKey(dg.AssetKey("redacted_asks"), "originals_as_sealed")
    assert_blamed(damaged, damaged.run([], {key}))


def test_no_site_is_published_past_a_damaged_day(damaged):
    assert_blamed(damaged, damaged.publish())
    assert [damaged.run([name]).success for name in ("facts", "site")] == [False, False]
    assert not (damaged.root / "site").exists()


def test_the_site_alone_refuses_stale_inputs_and_a_failed_check_and_no_asset_does_anothers_step(tmp_path):
    def refusal():
        cause = operator.cause(operator.run(["site"]))
        assert downloads(operator.root) == published
        return cause

    operator = Operator(tmp_path)
    assert "`facts` must be brought up to date" in operator.cause(operator.run(["answers"]))
    assert operator.publish().success
    published = downloads(operator.root)

    assert litmus(operator.root, "drop", "ledger-2026-03-02-1", "--reason", "A slip.").exit_code == 0
    assert "`redacted_asks` must be brought up to date" in refusal()
    assert operator.run(REFINING, first=operator.days[0]).success
    assert "`facts` must be brought up to date" in refusal()
    assert operator.run(["facts"]).success
    assert operator.run(["runs"]).success
    assert "the dbt models and their tests must be brought up to date" in refusal()
    assert operator.publish().success
    published = downloads(operator.root)

    with database.connect(operator.root / "data" / "cache") as connection:
        connection.execute("update ledger_totals set yes = yes + 1")
    assert "ledger/totals" in refusal()
