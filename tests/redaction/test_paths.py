"""Absolute paths, in every place of a lab that can hold one."""

import json

import pytest

from litmus_pipeline.operations.alerts.notices import one_line
from litmus_pipeline.redaction import mask_absolute_paths
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import build, content, litmus, make_lab, published_text, table
from tests.support.provider import Provider, Response, completion

IDS = {
    "first": "/srv/hidden-a/tiny.gguf",
    "second": "/srv/hidden-b/tiny.gguf",
    "prefixed": "vllm:/srv/hidden-c/model",
    "slashed": "hosted_vllm//srv/hidden-d/model",
    "windows": "D:\\hidden-e\\model",
    "plain": "acme/swift-2",
    "failing": "failing",
}


def respond(request):
    if (model := request["model"]) == "failing":
        return Response(400, {"error": {"message": "Cannot open /var/lib/hidden-error/x."}})
    served = "hosted_vllm//srv/hidden-served/m" if model == "acme/swift-2" else model
    return Response(200, completion(f"I am {served if '/srv' in served else 'here'}. See /etc/hosts.", served))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paths")
    models = {name: {"route": "r", "id": id_, "extra": {"stop": ["/srv/hidden-stop/x"]}} for name, id_ in IDS.items()}
    study = {"kind": "counts", "models": [*IDS, "old"], "questions": [{"id": "q", "text": "Who?"}], "repeats": 1}
    rows = [
        {"model": "old", "item": "q", "repeat": 0, "text": "Me", "served_model": "ollama://srv/hidden-row/m"},
        {"model": "old", "item": "q", "repeat": 1, "text": "", "error": "No /opt/hidden-row/m"},
    ]
    (source := folder / "hidden-source" / "rows.jsonl").parent.mkdir()
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Provider(respond) as provider:
        routes = {"r": {"api": "openai", "base_url": provider.url}, "past": {"api": "recorded"}}
        settings = {"routes": routes, "models": models | {"old": {"route": "past", "id": "/mnt/hidden-old/m"}}}
        lab = make_lab(folder / "lab", settings, {"s": study})
        assert (result := litmus(lab, "import", "s", source)).exit_code == 0, result.output
        return build(lab)


def test_no_path_of_this_machine_is_published_and_a_common_one_in_a_reply_stays(root):
    assert "hidden-a" in "".join(path.read_text() for path in (root / "data" / "raw").rglob("*.jsonl"))
    published = published_text(root)
    assert [line[:300] for line in published.splitlines() if "hidden-" in line and "/hidden-" in line] == []
    assert "hidden-e" not in published
    assert "See /etc/hosts." in published


def test_two_paths_stay_two_models_and_records_name_them_as_the_settings_do(root):
    configured = {row["model"]: row["model_id"] for row in table(root, "s", "models")}
    lines = (line for path in (root / "site" / "raw" / "runs").rglob("*.gz") for line in content(path).splitlines())
    recorded = {each["slot"]["model"]: each["model_id"] for each in map(json.loads, lines) if "model_id" in each}
    assert recorded == configured
    assert len(set(configured.values())) == len(IDS) + 1
    assert (configured["first"].partition("@")[0], configured["plain"]) == ("tiny.gguf", "acme/swift-2")


def test_an_alert_holds_no_path(root):
    assert one_line(load_lab(root), "Cannot open /var/lib/ann/x.") == "Cannot open [path]."


@pytest.mark.parametrize("path", ["/srv/a/b.csv", "~/a", "C:\\a\\b", "c:/a", "\\\\desk\\a", "file:///srv/a"])
def test_an_absolute_path_is_masked(path):
    assert mask_absolute_paths(f"See ({path}), or '{path}'.") == "See ([path]), or '[path]'."


@pytest.mark.parametrize("text", ["https://example.org/a/b", "and/or/else", "</a></b>", "../a/b", "3 / 4", "/login"])
def test_what_only_looks_like_one_is_not(text):
    assert mask_absolute_paths(text) == text


def test_init_names_two_models_with_one_file_name_without_their_folders(tmp_path):
    options = ["--model=/srv/hidden/m", "--model=/opt/hidden/m", "--base-url=http://127.0.0.1:9/v1"]
    assert litmus(tmp_path, "init", tmp_path, *options).exit_code == 0
    assert [name.partition("@")[0] for name in load_lab(tmp_path).settings.models] == ["m", "m"]
