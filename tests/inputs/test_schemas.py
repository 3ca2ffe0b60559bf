import json
import shutil

import pytest
from jsonschema import Draft202012Validator

from litmus_pipeline.config.readers.documents import read_yaml
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.scaffold.starter import EXAMPLE_SETTINGS
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import litmus


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    root = tmp_path_factory.mktemp("lab")
    (root / "litmus.yaml").write_text("titel: the schemas are written even so\n")
    assert litmus(root, "schema").exit_code == 0
    schemas = {
        name: json.loads((root / ".schemas" / f"{name}.schema.json").read_bytes()) for name in ("litmus", "study")
    }
    for schema in schemas.values():
        Draft202012Validator.check_schema(schema)
    return lambda name, data: [error.message for error in Draft202012Validator(schemas[name]).iter_errors(data)]


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_each_example_opens_and_fits_its_schema(faults, tmp_path, kind):
    shutil.copy(EXAMPLE_SETTINGS, tmp_path)
    shutil.copytree(kind_named(kind).folder / "example", tmp_path / "studies" / "mine")
    assert load_lab(tmp_path).studies["mine"].kind == kind
    assert faults("litmus", read_yaml(tmp_path / "litmus.yaml").data) == []
    assert faults("study", read_yaml(kind_named(kind).folder / "example" / "study.yaml").data) == []


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("litmus", {"routes": {"a": {"api": "opnai"}}}, "'opnai' is not one of"),
        ("study", {"models": ["a"]}, "'kind' is a required property"),
        ("study", {"kind": "ledger", "models": ["a"], "questions": "q.csv", "repeats": 5}, "'repeats' was unexpected"),
        ("study", {"kind": "code", "models": ["a"]}, "'tasks' is a required property"),
    ],
)
def test_an_editor_is_told_of_the_one_fault(faults, name, data, words):
    (fault,) = faults(name, data)
    assert words in fault


def test_a_number_may_stand_for_text(faults):
    assert faults("litmus", {"title": 2026, "models": {"a": {"route": "r", "knowledge_cutoff": 2025}}}) == []
