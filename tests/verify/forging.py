"""Edits to a site, with its fingerprints made to match as a careful forger would."""

import gzip
import json

from litmus_pipeline.common.files import sha256
from litmus_pipeline.publishing.assemble import files_below
from litmus_pipeline.publishing.manifest import fingerprint_of
from litmus_pipeline.record.log import GENESIS
from tests.support.labs import content


def write(path, data):
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def replace(path, old, new):
    data = content(path)
    assert old.encode() in data
    write(path, data.replace(old.encode(), new.encode(), 1))


def entries(site):
    return [json.loads(line) for line in (site / "raw/log.jsonl").read_bytes().splitlines()]


def head(site):
    return sha256((site / "raw/log.jsonl").read_bytes().splitlines()[-1])


def relist(site, **changes):
    """Make the manifest agree with the files."""
    path = site / "manifest.json"
    files = {name: fingerprint_of(site, name) for name in files_below(site)}
    del files["manifest.json"]
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"files": files, "head": head(site)} | changes))


def rechain(site, log=None):
    """Make the log agree with the raw files, and put its new fingerprints on every page and in the manifest."""
    swaps, lines, previous = {json.loads((site / "manifest.json").read_bytes())["head"]: None}, [], GENESIS
    for entry in log or entries(site):
        event = entry["what"]
        if event["event"] in ("redacted", "planned") and (path := site / f"raw/{event['file']}.gz").is_file():
            swaps[event["sha256"]] = event["sha256"] = sha256(content(path))
        lines.append(json.dumps(entry | {"previous": previous}, separators=(",", ":"), ensure_ascii=False).encode())
        previous = sha256(lines[-1])
    (site / "raw/log.jsonl").write_bytes(b"\n".join(lines) + b"\n")
    for page in (*site.rglob("*.html"), site / "static/build.js"):
        text = page.read_bytes()
        for old, new in swaps.items():
            text = text.replace(old.encode(), (new or previous).encode())
        page.write_bytes(text)
    relist(site)


def without_run(site, run):
    """Remove a run's raw files. Returns the log without its entries."""
    for path in (site / "raw/runs" / run).iterdir():
        path.unlink()
    return [entry for entry in entries(site) if entry["what"]["event"] == "finding" or run not in json.dumps(entry)]
