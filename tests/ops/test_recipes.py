import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from litmus_pipeline.scaffold.starter import start_lab
from tests.ops.world import ledger
from tests.support.labs import build

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"
WORKFLOW = yaml.safe_load((RECIPES / "github-actions.yml").read_text())
STEPS = {step.get("name"): step for step in WORKFLOW["jobs"]["run"]["steps"]}


def shell(script, folder):
    environment = os.environ | WORKFLOW["env"] | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=environment, text=True)


@pytest.mark.slow
def test_the_workflow_keeps_the_originals_private_and_the_next_job_repeats_no_work(tmp_path, provider, webhook):
    shell("for name in private public; do git init -q --bare $name.git; git clone -q $name.git $name; done", tmp_path)
    start_lab(tmp_path / "private", [])
    ledger(tmp_path / "private", provider, webhook)
    for name in ("private", "public"):
        shell("git add --all; git commit -q --allow-empty -m Start; git push -q", tmp_path / name)
    shell("git clone -q private.git job; git clone -q public.git job/site", tmp_path)

    root = build(tmp_path / "job")
    for step in (STEPS["Keep the originals"], STEPS["Push the site"], STEPS["Pack the build"]):
        shell(step["run"], root / step.get("working-directory", "."))
    made = ("data/cache/runs/*/*.parquet", "data/redacted/runs/*/*", "site/raw/runs/*/*", "site/runs/*/*.js")
    times = {path: path.stat().st_mtime_ns for pattern in made for path in root.glob(pattern)}
    assert all(any(root.glob(pattern)) for pattern in made)
    assert not re.search(r"(?m)^data/raw|\.env$|\.git/", shell("tar --list --file data/build.tar", root))

    # Somebody changes the public repository, and the next job starts on a new machine.
    shell("mv job first; git clone -q public.git pages", tmp_path)
    shell("cd pages; git rm -q 404.html; git commit -qm Cut; git push -q", tmp_path)
    shell("git clone -q private.git job; git clone -q public.git job/site; cp first/data/build.tar job/data", tmp_path)
    shell(STEPS["Unpack the last build"]["run"], root)
    assert shell("git status --porcelain", root / "site") == ""
    build(root)
    assert len(provider.requests) == 4
    assert {path: path.stat().st_mtime_ns for path in times} == times
    assert (root / "site" / "404.html").is_file()
    assert not (root / ".env").exists()
    [original] = (root / "data" / "raw").glob("runs/*/*-0001.jsonl")
    published = [path.read_bytes() for path in (tmp_path / "pages").glob("[!.]*/**/*.jsonl")]
    assert published
    assert original.read_bytes() not in published
    assert (tmp_path / "pages" / "index.html").is_file()


def test_no_action_is_a_version_for_node_20():
    first_for_node_24 = {"actions/checkout": 5, "actions/setup-python": 6, "actions/upload-artifact": 6}
    first_for_node_24 |= {"actions/cache/restore": 5, "actions/cache/save": 5}
    used = [step["uses"].split("@v") for step in WORKFLOW["jobs"]["run"]["steps"] if "uses" in step]
    assert [action for action, version in used if int(version) < first_for_node_24[action]] == []


@pytest.mark.parametrize("unit", ["litmus-run.service", "litmus-ui.service"])
def test_a_unit_can_download_models_and_no_failure_bars_the_next_day(unit):
    settings = dict(line.split("=", 1) for line in (RECIPES / unit).read_text().splitlines() if "=" in line)
    environment = dict(each.split("=") for each in settings["Environment"].split())
    assert Path(environment["HF_HOME"]).is_relative_to(Path("/var/cache", settings["CacheDirectory"]))
    assert "StartLimitIntervalSec" not in settings


@pytest.fixture
def program(tmp_path):
    """A stand-in for `npx` or `litmus`, which prints its arguments and any netlify.toml beside it."""
    (path := tmp_path / "npx").write_text(
        '#!/bin/sh\nprintf "%s\\n" "$@"\n! test -f netlify.toml || cat netlify.toml\n'
    )
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(("host", "more"), [("cloudflare-pages", "mine"), ("netlify", "pretty_urls = false")])
def test_a_hosts_script_uploads_only_a_finished_site(tmp_path, program, host, more):
    (site := tmp_path / "my lab" / "site").mkdir(parents=True)
    command = f"PATH={tmp_path}:$PATH sh {RECIPES / host}.sh '{site.parent}' mine"
    with pytest.raises(subprocess.CalledProcessError):
        shell(command, tmp_path)
    (site / "manifest.json").touch()
    assert {str(site), more} <= set(shell(command, tmp_path).splitlines())


def test_crons_line_runs_the_lab_and_keeps_its_output(tmp_path, program):
    command = (RECIPES / "crontab").read_text().splitlines()[-1].split(maxsplit=5)[5]
    shell(f"LITMUS_LAB={tmp_path}; {command.replace('/opt/litmus/bin/litmus', str(program))}", tmp_path)
    assert (tmp_path / "cron.log").read_text() == "run\n"
