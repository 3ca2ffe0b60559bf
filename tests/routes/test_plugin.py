"""The example of docs/adding-a-route.md, installed as a package of its own."""

import os
import subprocess
import sys

import pytest

from tests.docs.pages import ROOT, blocks
from tests.support.labs import COMMAND, litmus, make_lab, published_text, table
from tests.support.provider import Response

PAGE = ROOT / "docs" / "adding-a-route.md"
KEY = "acme-key-0123456789abcdef"


def installed(folder):
    """The folder into which the page's two files were built and installed."""
    source = folder / "source"
    (source / "src" / "litmus_acme").mkdir(parents=True)
    (source / "pyproject.toml").write_text(*blocks(PAGE, "toml"))
    (source / "src" / "litmus_acme" / "__init__.py").write_text(*blocks(PAGE, "python"))
    options = ["--offline", "--no-cache", "--python", sys.executable, "--target", folder / "packages"]
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", *options, source], check=True)
    return folder / "packages"


@pytest.mark.slow
def test_a_lab_on_another_packages_route_runs_and_verifies(tmp_path, provider):
    body = {"output": "YES", "ended": "done", "model": "a-1-0301", "tokens": {"in": 9, "out": 1}, "team": "ann-ltd"}
    provider.respond = lambda request: Response(200, body)
    routes = {"acme": {"api": "acme", "base_url": provider.url, "key_env": "ACME_API_KEY"}}
    models = {"a-1": {"route": "acme", "price": {"input": 1000, "output": 1000}}}
    study = {"kind": "ledger", "models": ["a-1"], "questions": [{"id": "q", "text": "Ice?"}], "baseline": {"days": 0}}
    root = make_lab(tmp_path / "lab", {"routes": routes, "models": models}, {"s": study})
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{installed(tmp_path)}", "ACME_API_KEY": KEY}
    for arguments in (["run"], ["verify", root / "site", "--originals"]):
        done = subprocess.run([*COMMAND, *arguments, "--lab", root], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    assert [(path, headers["x-acme-key"]) for path, headers in provider.seen] == [("/v1/generate", KEY)]
    (row,) = table(root, "s", "answers")
    assert (row["answer"], row["served_model"], row["cost_usd"]) == ("YES", "a-1-0301", 0.01)
    assert "ann-ltd" not in published_text(root)

    # This process has no such package.
    refused, unverified = litmus(root, "check"), litmus(root, "verify", root / "site")
    assert (refused.exit_code, "routes.acme.api must be" in refused.output) == (2, True)
    assert (unverified.exit_code, "knows no API 'acme'" in unverified.output) == (1, True)
