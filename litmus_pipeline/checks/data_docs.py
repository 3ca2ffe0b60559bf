"""Great Expectations' Data Docs, for the operator: each check's latest result, and the latest failures.

They are private, and lie outside the site. The library renders each result. Its own frame around that loads scripts
and a tracking image from other hosts, so the frame here is Litmus's, and loads nothing.
"""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from numbers import Number
from pathlib import Path
from typing import Any

import msgspec

from litmus_pipeline.checks.evaluation import CheckResult
from litmus_pipeline.common.files import write_whole
from litmus_pipeline.common.terminal import say, show

FAILURES_KEPT = 200
FAULTS_LISTED = 100
_HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # below those that the system hands out


def folder_of(root: Path) -> Path:
    return root / "data" / "checks"


def address_of(root: Path) -> str:
    """Always the same for one lab, so that a link opens whichever command recorded it, and whenever it did."""
    return f"http://{_HOST}:{_port(root)}"


def _port(root: Path) -> int:
    return _PORTS[zlib.crc32(bytes(root.resolve())) % len(_PORTS)]


def write(root: Path, result: CheckResult, now: datetime) -> str:
    """Write the result's page and the index. Returns the page to link to, which for a failure is a lasting copy."""
    folder, check = folder_of(root), result.check
    shown = {
        "name": check.name,
        "status": "Passed" if result.passed else "Failed" if check.blocking else "Warning",
        "counted": result.counted,
        "days": result.days_covered,
        "time": f"{now:%Y-%m-%d %H:%M} UTC",
    }
    page = _render("check.html", result.validation, shown=shown, result=result, faults=result.faults[:FAULTS_LISTED])
    write_whole(folder / (name := f"{check.name}.html"), page, durable=False)
    write_whole(folder / "latest" / f"{check.name}.json", msgspec.json.encode(shown), durable=False)
    if not result.passed:
        write_whole(folder / (name := f"{now:%Y-%m-%d-%H%M%S}-{name}"), page, durable=False)
    failures = sorted(folder.glob("[0-9]*.html"), reverse=True)
    for old in failures[FAILURES_KEPT:]:
        old.unlink()
    latest = [msgspec.json.decode(path.read_bytes()) for path in sorted(folder.glob("latest/*.json"))]
    index = _render("index.html", latest=latest, failures=failures[:FAILURES_KEPT])
    write_whole(folder / "index.html", index, durable=False)
    return name


def _render(template: str, validation: Any = None, **values: object) -> bytes:
    from great_expectations.render.components import RenderedDocumentContent
    from great_expectations.render.renderer.page_renderer import ValidationResultsPageRenderer

    for each in validation.results if validation else ():
        # Only the counts: the library would list every row at fault, and write their values as unescaped HTML.
        each.result = {name: value for name, value in each.result.items() if isinstance(value, Number)}
    renderer: Any = ValidationResultsPageRenderer()
    document = renderer.render(validation) if validation else RenderedDocumentContent(sections=[])
    return str(_view().render(document, template=template, **values)).encode()


@cache
def _view() -> Any:
    from great_expectations.render.view.view import DefaultJinjaPageView

    return DefaultJinjaPageView(custom_views_directory=Path(__file__).with_name("templates"))


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serving(root: Path) -> Iterator[None]:
    """Serve the pages on this machine, since a browser follows no link from Dagster's UI to a file."""
    folder = folder_of(root)
    try:
        server = ThreadingHTTPServer((_HOST, _port(root)), partial(_QuietHandler, directory=folder))
    except OSError as error:
        say(f"Links to {address_of(root)} will not open ({error.strerror}). The pages are in {folder}.", "yellow")
        yield
        return
    show(f"The checks' Data Docs are at {address_of(root)}/.")
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
