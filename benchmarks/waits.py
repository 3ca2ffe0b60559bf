"""How long each command, Python call and heavy page keeps a user waiting, in a small lab and a large one.

python benchmarks/waits.py [--keep DIR] [--only PATTERN] [--labs small large] [--cpu]
"""

import argparse
import asyncio
import csv
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

from measuring import LITMUS, measure
from mixed_labs import MODELS, WEBHOOK, edit, write_csv, write_lab
from playwright.sync_api import sync_playwright

from litmus_pipeline.cli.serving import SiteHandler
from litmus_pipeline.record.archive import Archive

TIMES = {"small": 1, "large": 10}
REPLIES = 1000  # that are imported into the small lab
PATIENCE_S = 300
FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
SHOWN = """() => !document.querySelector('#viewer:not([aria-busy=false])')
    && [...document.querySelectorAll('.plot')].every((plot) => !plot.clientWidth || 'drawn' in plot.dataset)"""
# They are made in this order in one process, as in a notebook, so only the first to need a library waits for it.
CALLS = {
    "import litmus_pipeline": "",
    "lab = litmus_pipeline.open_lab()": "",
    'lab.table("weekly", "answers")': "",
    'lab.sql("select study, model, count(*) from answers group by all")': "",
    'lab.figure("weekly", "answers.party")': "",
    "lab.bill()": "",
    "lab.check()": "",
    "lab.run()": ", with nothing to do",
    "lab.publish()": ", with nothing to do",
    'lab.release("rubric", "../python.zip")': "",
    'lab.import_replies("typed", replies, repeat_offset=10_000)': "",
}
NOTEBOOK = """import json, sys, time
times = {}
for call in sys.argv[1:]:
    if "replies" in call:
        import pandas
        replies = pandas.read_csv("../replies.csv")
    before = time.monotonic(), time.process_time()
    exec(call)
    times[call] = time.monotonic() - before[0], time.process_time() - before[1]
open("../times.json", "w").write(json.dumps(times))"""

Waits = Iterator[tuple[str, float, float | None]]  # what was waited for, its seconds, and its CPU seconds if known
Wanted = Callable[[str], object]


class Host(SiteHandler):
    """Serves the site, and takes the lab's alerts."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: object) -> None:
        pass


def commands(lab: Path, wanted: Wanted) -> Waits:
    def timed(arguments: str, note: str = "") -> Waits:
        if wanted(name := f"`litmus {arguments.replace('../', '')}`{note}"):
            yield name, *asyncio.run(measure([*LITMUS, *arguments.split()], lab))[:2]

    for arguments in ("--help", "init ../new", "schema", "check"):
        yield from timed(arguments)
    yield from timed("run", ", a day of the ledger and the arena")
    yield from timed("run", ", with nothing to do")
    edit(lab / "studies" / "rubric" / "study.yaml", tied_within=0.4)
    yield from timed("publish", ", after an edit of one setting")
    for arguments in (
        *("status", "batches", "reopen", "alerts", "aliases typed", "questions list ledger", "verify"),
        *("export ../export", "release typed --out ../typed.zip", "verify ../typed.zip"),
        *("backup ../lab.tar.gz", "restore ../lab.tar.gz ../restored"),
    ):
        yield from timed(arguments)
    for command in ("serve", "ui"):
        if wanted(name := f"`litmus {command}`, until it answers"):
            yield name, _until_it_answers(command, lab), None
    yield from pages(lab / "site", wanted)
    yield from python_calls(lab, wanted)
    yield from timed("pilot rubric")  # which makes the study a draft
    run = Archive.of_lab(lab).runs_of("ledger")[0].id
    for arguments in ("sample weekly --size 100 --out ../labels.csv", "questions add ledger Why?"):
        yield from timed(arguments)
    yield from timed("import typed ../replies.csv --repeat-offset 20000")
    yield from ((name.replace(run, "RUN"), *times) for name, *times in timed(f"drop {run} --reason test"))
    yield from timed("withhold weekly --item party --reason test")
    shutil.rmtree(lab / "data" / "cache")
    for command in ("status", "check"):
        yield from timed(command, ", with no cache, as after an upgrade")


def _until_it_answers(command: str, lab: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started, quiet = time.monotonic(), subprocess.DEVNULL
    arguments = [*LITMUS, command, "--port", str(port)]
    with subprocess.Popen(arguments, cwd=lab, stdin=quiet, stdout=quiet, stderr=quiet) as server:
        try:
            while server.poll() is None and time.monotonic() - started < PATIENCE_S:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/", timeout=PATIENCE_S):
                    return time.monotonic() - started
                time.sleep(0.02)
        finally:
            server.terminate()
    raise SystemExit(f"`litmus {command}` did not answer.")


def python_calls(lab: Path, wanted: Wanted) -> Waits:
    if calls := [call for call in CALLS if wanted(f"`{call}`{CALLS[call]}")]:
        asyncio.run(measure([sys.executable, "-c", NOTEBOOK, *dict.fromkeys([*list(CALLS)[:2], *calls])], lab))
        times = json.loads((lab.parent / "times.json").read_text())
        yield from ((f"`{call}`{CALLS[call]}", *times[call]) for call in calls)


def pages(site: Path, wanted: Wanted) -> Waits:
    """Each in a new browser context, so with nothing cached, until its charts are drawn or its replies show."""

    def largest(pattern: str) -> str:
        return str(max(site.glob(pattern), key=lambda page: page.stat().st_size).relative_to(site))

    archive = Archive.of_site(site)
    run = max(archive.runs.values(), key=lambda run: archive.planned_calls([run]))
    addresses = {
        "the home page": "index.html",
        "the largest study page": largest("studies/*/index.html"),
        "the largest question page": largest("studies/*/items/*.html"),
        "the ledger's Replies page": "studies/ledger/replies.html",
        "that page, for a model and an answer": "studies/ledger/replies.html?model=beta&answer=NO",
        "the weekly study's Replies page, for a word": "studies/weekly/replies.html?q=answer",
        "the weekly study's Compare page": "studies/weekly/compare.html?a.model=alpha&b.model=beta",
        "the largest run's page": f"runs/{run.id}/index.html",
        "the search page, for a word": "search.html?q=operation",
    }
    if not (addresses := {name: address for name, address in addresses.items() if wanted(name)}):
        return
    with hosting(site) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        for name, address in addresses.items():
            page = browser.new_page()
            page.set_default_timeout(PATIENCE_S * 1000)
            started = time.monotonic()
            if not page.goto(f"{url}/{address}").ok:
                raise SystemExit(f"The site has no {address}.")
            page.wait_for_function(SHOWN)
            yield name, time.monotonic() - started, None
            page.close()


@contextmanager
def hosting(site: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def waits(kept: Path, times: int, wanted: Wanted) -> Waits:
    """The commands change a copy of the lab, so the lab itself can be used again."""
    if not kept.exists():
        write_lab(kept, times)
    with tempfile.TemporaryDirectory() as scratch, hosting(Path(scratch)) as url:
        os.environ[WEBHOOK] = url
        is_timed = wanted(name := "`litmus publish --full`")
        usage = asyncio.run(measure([*LITMUS, "publish", *["--full"] * bool(is_timed)], kept))
        if is_timed:
            yield name, *usage[:2]
        lab = shutil.copytree(kept, Path(scratch, "lab"))
        items = [row["id"] for row in csv.DictReader((lab / "studies/typed/questions.csv").read_text().splitlines())]
        cells = [(item, model) for item in items for model in MODELS]
        replies = [
            {"item": item, "model": model, "repeat": repeat, "text": f"It depends.\nAnswer: {repeat % 3 + 1}"}
            for repeat in range(REPLIES * times // len(cells))
            for item, model in cells
        ]
        write_csv(lab.parent / "replies.csv", replies)
        yield from commands(lab, wanted)


def main(options: argparse.Namespace, folder: Path) -> None:
    rows: dict[str, list[str]] = {}
    headings = []
    for size in options.labs:
        for name, seconds, cpu_s in waits(folder / size, TIMES[size], re.compile(options.only).search):
            cell = f"{seconds:.2f} s" + (f" ({cpu_s:.2f})" if options.cpu and cpu_s is not None else "")
            print(f"{size}: {name}: {cell}", file=sys.stderr, flush=True)
            rows.setdefault(name, []).append(cell)
        archive = Archive.of_lab(folder / size)
        headings.append(f"{size}, {archive.planned_calls(list(archive.runs.values())):,} calls")
    print(f"| wait | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the labs, and find them again")
    parser.add_argument("--only", default="", help="a regular expression for the rows to time, as in 'release|zip'")
    parser.add_argument("--labs", nargs="+", choices=TIMES, default=list(TIMES))
    parser.add_argument("--cpu", action="store_true", help="add the CPU time in brackets, for a busy machine")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(arguments, (arguments.keep or Path(temporary)).resolve())
