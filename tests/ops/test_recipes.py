import os
import subprocess
from pathlib import Path

import yaml

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.lab.loading import open_lab
from litmus_pipeline.scaffold.starter import start_lab
from tests.ops.world import ledger
from tests.support.labs import build

WORKFLOW = yaml.safe_load((Path(__file__).parents[2] / "docs/recipes/github-actions.yml").read_text())
STEPS = {step.get("name"): step for step in WORKFLOW["jobs"]["run"]["steps"]}


def shell(script, folder):
    environment = os.environ | WORKFLOW["env"] | {"GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=environment, text=True)


def test_the_workflow_keeps_the_originals_private_and_the_next_job_repeats_no_call(tmp_path, provider, webhook):
    shell("for name in private public; do git init -q --bare $name.git; git clone -q $name.git $name; done", tmp_path)
    start_lab(tmp_path / "private", [])
    ledger(tmp_path / "private", provider, webhook)
    for name in ("private", "public"):
        shell("git add --all; git commit -q --allow-empty -m Start; git push -q", tmp_path / name)
    shell("git clone -q private.git first; git clone -q public.git first/site", tmp_path)

    root = build(tmp_path / "first")
    for step in (STEPS["Keep the originals"], STEPS["Push the site"]):
        shell(step["run"], root / step.get("working-directory", "."))

    shell("git clone -q private.git second; git clone -q public.git pages", tmp_path)
    collect(open_lab(tmp_path / "second"))
    assert len(provider.requests) == 4
    assert not (tmp_path / "second" / ".env").exists()
    [original] = (tmp_path / "second" / "data" / "raw").glob("runs/*/*-0001.jsonl")
    published = [path.read_bytes() for path in (tmp_path / "pages").glob("[!.]*/**/*.jsonl")]
    assert published
    assert original.read_bytes() not in published
    assert (tmp_path / "pages" / "index.html").is_file()
