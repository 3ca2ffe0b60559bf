import json
import os

import boto3
import dagster as dg
import pytest
import yaml
from fsspec.implementations.local import LocalFileSystem
from moto.server import ThreadedMotoServer

from litmus_pipeline import load
from litmus_pipeline.common.files import sha256
from litmus_pipeline.definitions import build_definitions
from litmus_pipeline.publishing.manifest import RECEIPT, read_manifest, write_manifest
from litmus_pipeline.verifying import listing
from tests.support.labs import litmus

pytestmark = pytest.mark.xdist_group("export")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECEIPT)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def tables(lab):
    return {name: data for name, data in contents(lab / "site").items() if name.startswith(("data/", "datapackage"))}


def configure(lab, *exports):
    path = lab / "litmus.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | {"exports": list(exports)}))


def republish(lab, files):
    """Stand in for a later publish, which writes these files, or drops those that are None."""
    manifest = read_manifest(lab / "site")
    for name, data in files.items():
        if data is None:
            (lab / "site" / name).unlink()
            del manifest.files[name]
        else:
            (lab / "site" / name).write_bytes(data)
            manifest.files[name] = sha256(data)
    write_manifest(lab / "site", manifest)


def export(lab, *arguments, status=0):
    result = litmus(lab, "export", *arguments)
    assert result.exit_code == status, result.output
    return result.output


def test_tables_go_to_the_configured_folder_and_the_setting_is_not_published(lab):
    export(lab)
    assert contents(lab / "private-share") == tables(lab)
    assert load(lab / "private-share", "My_Study", "totals").equals(load(lab, "My_Study", "totals"))
    assert not any(b"private-share" in data for data in contents(lab / "site").values())


def test_an_exported_site_is_the_site(lab, tmp_path):
    export(lab, out := tmp_path / "my [site]*", "--site")
    assert contents(out) == contents(lab / "site")
    assert listing.fault_in(listing.fingerprints(out), read_manifest(out)) is None
    assert ": 0 files sent" in export(lab, out, "--site")


def test_a_later_export_removes_only_its_own_untouched_files(lab, tmp_path):
    export(lab, out := tmp_path / "out")
    theirs = {"notes.txt": b"mine", "data/My_Study/mine.csv": b"mine", "data/My_Study/runs.json": b"edited"}
    for name, data in theirs.items():
        (out / name).write_bytes(data)
    (out / "data/My_Study/totals.json").unlink()
    republish(lab, {"data/My_Study/runs.csv": None, "data/My_Study/runs.json": None, "data/My_Study/totals.csv": b"1"})
    output = export(lab, out)
    assert "2 files sent" in output
    assert "1 removed" in output
    assert contents(out) == tables(lab) | theirs


def test_a_strangers_file_is_not_replaced(lab, tmp_path):
    (out := tmp_path / "www").mkdir()
    (out / "index.html").write_text("My blog")
    assert "index.html, which Litmus did not put there" in export(lab, out, "--site", status=2)
    assert [path.name for path in out.iterdir()] == ["index.html"]


def test_a_strangers_file_behind_a_link_is_not_replaced(lab, tmp_path):
    (elsewhere := tmp_path / "elsewhere/My_Study").mkdir(parents=True)
    (elsewhere / "totals.csv").write_text("mine")
    (out := tmp_path / "out").mkdir()
    (out / "data").symlink_to(elsewhere.parent)
    assert "totals.csv, which Litmus did not put there" in export(lab, out, status=2)
    assert contents(elsewhere) == {"totals.csv": b"mine"}


def test_an_interrupted_export_is_finished_by_the_next(lab, tmp_path, monkeypatch):
    out, put_file = tmp_path / "out", LocalFileSystem.put_file

    def breaking(self, source, target, **options):
        put_file(self, source, target, **options)
        if target.endswith("runs.csv"):
            os.truncate(target, 3)
            raise OSError("the disk went away")

    with monkeypatch.context() as patch:
        patch.setattr(LocalFileSystem, "put_file", breaking)
        assert "the disk went away" in export(lab, out, status=1)
    assert not (out / "datapackage.json").exists()
    export(lab, out)
    assert contents(out) == tables(lab)


def test_full_mends_a_change_of_the_same_size(lab, tmp_path):
    export(lab, out := tmp_path / "out")
    (path := out / "data/My_Study/runs.csv").write_bytes(path.read_bytes().swapcase())
    export(lab, out, "--full")
    assert contents(out) == tables(lab)


def test_a_table_edited_since_the_publish_is_not_delivered(lab, tmp_path):
    (lab / "site/data/My_Study/totals.csv").write_text("edited")
    assert "totals.csv: this file has changed" in export(lab, tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"files": {"../kept": sha256(b"x")}}, "is damaged"),
        ({"lab": "0"}, "another lab"),
        ({"head": "0"}, "a later record"),
    ],
)
def test_a_receipt_that_is_not_ours_removes_nothing(lab, tmp_path, changes, message):
    export(lab, out := tmp_path / "out")
    (tmp_path / "kept").write_bytes(b"x")
    (out / RECEIPT).write_text(json.dumps(json.loads((out / RECEIPT).read_bytes()) | changes))
    assert message in export(lab, out, status=2)
    assert (tmp_path / "kept").exists()


@pytest.mark.parametrize(
    ("exports", "message"),
    [
        ([], "nowhere to export to"),
        ([{"to": "."}], "keeps its own files here"),
        ([{"to": "site/copy"}], "keeps its own files here"),
        ([{"to": "data/raw"}], "keeps its own files here"),
        ([{"to": "litmus.yaml"}], "this is a file"),
        ([{"to": "nonesuch://place"}], "cannot be opened"),
        ([{"to": "nonesuch://me:hunter2@place"}], "holds a password"),
        ([{"to": "out"}, {"to": "out/", "what": "site"}], "two exports go to 'out'"),
        ([{"to": "out", "what": "pages"}], "litmus.yaml:"),
        ([{"to": "out", "options_env": {"key": "LITMUS_UNSET"}}], "is not set"),
    ],
)
def test_bad_destinations(lab, exports, message):
    configure(lab, *exports)
    output = export(lab, status=2)
    assert message in output
    assert "hunter2" not in output


@pytest.fixture
def s3(monkeypatch, tmp_path):
    """A loopback server, out of reach of this machine's own AWS settings."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    yield boto3.client("s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="a", aws_secret_access_key="b")
    server.stop()


def test_s3(lab, s3):
    def stored():
        keys = [each["Key"] for each in s3.list_objects_v2(Bucket="public")["Contents"]]
        return {key: s3.get_object(Bucket="public", Key=key)["Body"].read() for key in keys if RECEIPT not in key}

    s3.create_bucket(Bucket="public")
    s3.put_object(Bucket="public", Key="lab/notes.txt", Body=b"mine")
    (lab / ".env").write_text("STORE_KEY=dummy-key\nSTORE_SECRET=dummy-secret\n")
    access = {
        "options": {"endpoint_url": s3.meta.endpoint_url},
        "options_env": {"key": "STORE_KEY", "secret": "STORE_SECRET"},
    }
    configure(lab, {"to": "s3://absent/lab", **access}, {"to": "s3://public/lab/", "what": "site", **access})
    output = export(lab, status=1)
    assert "the export to s3://absent/lab failed" in output
    assert "Exported the site to s3://public/lab/" in output
    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["public"]
    assert s3.head_object(Bucket="public", Key="lab/index.html")["ContentType"] == "text/html"

    republish(lab, {"models.html": None, "index.html": b"new"})
    output = export(lab, "s3://public/lab")
    assert ("2 files sent" in output, "1 removed" in output) == (True, True), output
    assert stored() == {f"lab/{name}": data for name, data in (contents(lab / "site") | {"notes.txt": b"mine"}).items()}


def test_each_publish_starts_the_export_job_once(lab):
    definitions = build_definitions(lab)
    sensor = definitions.resolve_sensor_def("after_each_publish")
    with dg.instance_for_test() as instance:
        context = dg.build_sensor_context(instance=instance, definitions=definitions)

        def published():
            dg.materialize([dg.asset(name="site")(lambda: dg.MaterializeResult())], instance=instance)

        assert not sensor.evaluate_tick(context).run_requests
        published()
        assert len(sensor.evaluate_tick(context).run_requests) == 1
        assert not sensor.evaluate_tick(context).run_requests
        assert definitions.resolve_job_def(sensor.job_name).execute_in_process(instance=instance).success
        assert contents(lab / "private-share") == tables(lab)
        configure(lab)
        published()
        assert "lists no exports" in sensor.evaluate_tick(context).skip_message
