"""Labs in temporary folders, and the ways in which tests drive them."""

import gzip
import json
import signal
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pyarrow.parquet as pq
import yaml
from typer.testing import CliRunner

from litmus_pipeline.cli import app
from litmus_pipeline.collecting.collector import RunOptions, collecting
from litmus_pipeline.common.clock import utc_now
from litmus_pipeline.orchestration import commands
from litmus_pipeline.publishing import packs
from litmus_pipeline.publishing.site_folder import refuse_foreign_site
from litmus_pipeline.studies.loading import load_lab

COMMAND = [sys.executable, "-m", "litmus_pipeline"]


def make_lab(folder, settings, studies, files=None):
    """Write a lab, or write it anew over an earlier one. `files` are texts by their path in the lab."""
    documents = {"litmus.yaml": settings} | {f"studies/{name}/study.yaml": study for name, study in studies.items()}
    texts = {path: yaml.safe_dump(data, sort_keys=False, allow_unicode=True) for path, data in documents.items()}
    for path, text in (texts | (files or {})).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


def small_ledger(folder, url, models, questions, **settings):
    """The study `daily`, with no baseline, asked over a loopback provider."""
    lab = {
        "routes": {"desk": {"api": "openai", "base_url": url, "concurrency": 16}},
        "models": {f"m{number}": {"route": "desk"} for number in range(models)},
    }
    study = {"kind": "ledger", "models": list(lab["models"]), "questions": "q.csv", "baseline": {"days": 0}}
    rows = "".join(f"q{number},Is {number} lucky?\n" for number in range(questions))
    return make_lab(folder, lab, {"daily": study | settings}, {"studies/daily/q.csv": f"id,text\n{rows}"})


def litmus(root, *arguments):
    """The command, in this process. The result has `exit_code` and `output`."""
    return CliRunner().invoke(app, [str(a) for a in arguments], env={"LITMUS_LAB": str(root)}, catch_exceptions=False)


@contextmanager
def in_background():
    """SIGINT is ignored, as in a script's background job. The block must leave both handlers as it found them."""
    on_term, on_int = signal.getsignal(signal.SIGTERM), signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
        assert (signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT)) == (on_term, signal.SIG_IGN)
    finally:
        signal.signal(signal.SIGINT, on_int)
        signal.signal(signal.SIGTERM, on_term)


def build(root, clock=utc_now, ask=True, full=False):
    """What `litmus run` does, or `litmus publish` without `ask`, on the test's clock.

    Dagster keeps its history in memory, since writing it to disk would be half of the time.
    """
    import dagster as dg

    in_memory = patch("litmus_pipeline.orchestration.pipeline.instance_of", lambda lab: dg.DagsterInstance.ephemeral())
    with in_memory, collecting(lab := load_lab(root, clock), RunOptions()) as collector:
        refuse_foreign_site(lab)
        if ask:
            commands.run(collector)
        if full or not ask:
            commands.publish(lab, collector.day, full=full)
    return root


def content(path):
    """A published file's bytes, unpacked if it is compressed."""
    if packs.is_pack(path.name):
        return packs.content_of(path.read_bytes())
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def readable(path):
    """All the text that a reader can get from a published file."""
    if path.suffix == ".parquet":
        return str(pq.read_table(path, partitioning=None).to_pylist())
    return content(path).decode(errors="replace")


def published_text(root):
    return "\n".join(readable(path) for path in (root / "site").rglob("*") if path.is_file())


def table(root, study, name):
    """The rows of a published table that is not in parts."""
    path = root / "site" / "data" / study / f"{name}.json"
    return json.loads(content(path if path.exists() else path.with_suffix(".json.gz")))


class Calendar:
    """A clock that a test moves."""

    def __init__(self, start=datetime(2026, 3, 2, 6, tzinfo=UTC)):
        self.now = start

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration or {"days": 1})
