"""The package's layout, and a kind of study that another package adds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import ROOT
from tests.support.labs import COMMAND, litmus, table


def test_the_import_contract_fails_on_a_module_that_it_does_not_place(tmp_path):
    shutil.copytree(ROOT / "litmus_pipeline", tmp_path / "litmus_pipeline")
    for name in ("assets", "resources"):
        shutil.copytree(ROOT / name, tmp_path / "litmus_pipeline" / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    assert len(list(tmp_path.glob("litmus_pipeline/*.py"))) <= 8
    (tmp_path / "litmus_pipeline" / "stray.py").touch()
    lint = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(lint, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "litmus_pipeline.stray" in done.stdout


@pytest.mark.slow
def test_a_lab_of_another_packages_kind_runs_verifies_and_follows_edits_to_it(tmp_path):
    options = ["--offline", "--no-cache", "--python", sys.executable, "--target", tmp_path / "packages"]
    example = ROOT / "docs" / "examples" / "litmus-estimate"
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", *options, example], check=True)
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path / 'packages'}"}
    lab = tmp_path / "trial"

    def command(*arguments):
        done = subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    command("init", lab, "--kind", "estimate")
    command("run", "--lab", lab)
    command("verify", lab / "site")
    answers = table(lab, "estimate", "answers")
    close = sum((row["item"], row["answer"]) in {("legs", "8"), ("bones", "200")} for row in answers)
    board = table(lab, "estimate", "board")
    assert (sum(row["close"] for row in board), sum(row["replies"] for row in board)) == (close, 4)
    assert "Close" in (lab / "site/studies/estimate/index.html").read_text()

    # An edit to the package's SQL, a template or a script that a template includes shows at the next publish.
    package, page = tmp_path / "packages" / "litmus_estimate", lab / "site/studies/estimate/index.html"
    sql, template = package / "models" / "estimate_board.sql", package / "templates" / "board.html"
    sql.write_text(f"select * replace (replies * 10 as replies) from (\n{sql.read_text()}\n)")
    command("publish", "--lab", lab)
    assert sum(row["replies"] for row in table(lab, "estimate", "board")) == 40
    (script := package / "templates" / "note.js").write_text("first();")
    template.write_text(template.read_text() + '<script>{% include "estimate/note.js" %}</script>')
    command("publish", "--lab", lab)
    assert "first();" in page.read_text()
    script.write_text("second();")
    command("publish", "--lab", lab)
    assert "second();" in page.read_text()

    # This process has no such package.
    for arguments in (["check"], ["verify", lab / "site"]):
        assert "'estimate'" in (result := litmus(lab, *arguments)).output
        assert result.exit_code
