"""The dbt project's own unit tests, which a lab's build leaves out."""

from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.publishing.steps import store_of
from litmus_pipeline.studies.loading import load_lab
from litmus_pipeline.warehouse import building, marts
from tests.support.labs import make_lab


def test_every_dbt_unit_test_passes(tmp_path):
    lab = load_lab(make_lab(tmp_path, {"title": "Empty"}, {}))
    with collecting(lab, RunOptions()):
        building.load(store_of(lab))

    # A unit test takes its column types from the models that it mocks, so those are built too, with no rows.
    results = marts.run_dbt(lab.cache, "build", "--exclude-resource-type", "test")

    assert {result.name: result.message for result in results if not result.passed} == {}
    declared = {test["name"] for test in marts.manifest()["unit_tests"].values()}
    assert declared
    assert declared <= {result.name for result in results}
