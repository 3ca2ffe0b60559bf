"""What the cluster's commands say when something is missing."""

import socket
import sys
from unittest import mock

import pytest
import yaml

from litmus_pipeline.common.extras import install_hint
from litmus_pipeline.errors import BadInput
from tests.cluster.first_release import FIRST_RELEASES_SETTINGS
from tests.support.labs import litmus, small_ledger


@pytest.fixture
def root(tmp_path, provider, monkeypatch):
    for variable in ("LITMUS_POSTGRES_URL", "LITMUS_REDIS_URL"):
        monkeypatch.delenv(variable, raising=False)
    yield small_ledger(tmp_path, provider.url, 1, 1)
    assert not provider.requests


@pytest.fixture
def extra():
    pytest.importorskip("dagster_celery", reason="the cluster extra is not installed")


def refusal(root, *arguments):
    result = litmus(root, *arguments)
    assert result.exit_code == 2, result.output
    return result.output


@pytest.mark.parametrize("command", ["run --cluster", "cluster up", "cluster worker", "cluster ui"])
def test_without_the_extra(root, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "dagster_celery", None)
    assert install_hint("cluster") in refusal(root, *command.split())


def test_there_is_no_default_address(root, extra):
    assert "LITMUS_POSTGRES_URL is not set" in refusal(root, "run", "--cluster")


@pytest.mark.parametrize(
    "address", ["hunter2", "mysql://a:hunter2@db/x", "postgresql://a:hunter2/@db/x", "postgres:///x"]
)
def test_a_bad_address_is_named_and_not_repeated(root, extra, address):
    (root / ".env").write_text(f"LITMUS_POSTGRES_URL={address}\n")
    output = refusal(root, "cluster", "worker")
    assert "LITMUS_POSTGRES_URL is not an address" in output
    assert "hunter2" not in output


def test_a_server_that_is_down(root, extra):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f":hunter2@127.0.0.1:{closed.getsockname()[1]}/0"
        (root / ".env").write_text(f"LITMUS_POSTGRES_URL=postgres://a{place}\nLITMUS_REDIS_URL=redis://{place}\n")
        output = refusal(root, "run", "--cluster")
    assert "cannot use PostgreSQL" in output
    assert "hunter2" not in output


def test_without_the_programs(extra, monkeypatch, tmp_path):
    from litmus_pipeline.orchestration.cluster import local

    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="Run `apt-get install"):
        local.programs()


def test_settings_that_name_the_first_releases_storage_are_migrated_and_keep_the_users_own(root, extra):
    from litmus_pipeline.orchestration.cluster.services import Services

    path = root / "data" / "dagster" / "cluster" / "dagster.yaml"
    path.parent.mkdir(parents=True)
    path.write_text(FIRST_RELEASES_SETTINGS + "code_servers: {reload_timeout: 5}\n")
    with mock.patch.dict("os.environ"):
        Services("postgresql://a:hunter2@db/x", "redis://queue").home(root)
    settings = yaml.safe_load(path.read_text())
    assert (list(settings["storage"]), settings["code_servers"]) == (["postgres"], {"reload_timeout": 5})
    assert "hunter2" not in path.read_text()
