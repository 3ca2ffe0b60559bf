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
    example = ROOT / "docs" / "examples" / "litmus-lipogram"
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", *options, example], check=True)
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path / 'packages'}"}
    lab = tmp_path / "trial"

    def command(*arguments):
        done = subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    command("init", lab, "--kind", "lipogram")
    command("run", "--lab", lab)
    command("verify", lab / "site")
    letters = {"sea": "e", "night": "a"}
    clean = sum(letters[row["item"]] not in row["text"] for row in table(lab, "lipogram", "answers"))
    board = [row for row in table(lab, "lipogram", "estimates") if row["measure"] == "clean"]
    assert (sum(row["total"] for row in board), sum(row["replies"] for row in board)) == (clean, 4)
    assert [(row["rank_best"], row["rank_worst"]) for row in board] == [(1, 2)] * 2
    assert "sentences without the letter" in (lab / "site/studies/lipogram/index.html").read_text()

    # An edit to the package's SQL, a template or a script that a template includes shows at the next publish.
    files = {
        "models/lipogram.yml": """models: [{name: lipogram_size, description: Its size., columns: [{name: size,
            description: Replies.}], data_tests: [{grain: {arguments: {columns: [study]}}}]}]""",
        "models/lipogram_size.sql": "select study, count(*) as size from {{ ref('stg_calls') }} group by study",
        "pages.py": "def teaser(view):\n    return view.fragment('lipogram/teaser.html')",
        "templates/teaser.html": '<script>{% include "lipogram/note.js" %}</script>',
        "templates/note.js": "first();",
    }
    for edit, size, script in (
        (files, 4, "first();"),
        ({"models/lipogram_size.sql": files["models/lipogram_size.sql"].replace("(*)", "(*) * 10")}, 40, "first();"),
        ({"templates/note.js": "second();"}, 40, "second();"),
    ):
        for name, text in edit.items():
            (path := tmp_path / "packages" / "litmus_lipogram" / name).parent.mkdir(exist_ok=True)
            path.write_text(text)
        command("publish", "--lab", lab)
        assert table(lab, "lipogram", "size") == [{"size": size}]
        assert script in (lab / "site/index.html").read_text()

    # This process has no such package.
    for arguments in (["check"], ["verify", lab / "site"]):
        assert "'lipogram'" in (result := litmus(lab, *arguments)).output
        assert result.exit_code
