"""`litmus serve` and `litmus ui`."""

import os
import sys
from contextlib import suppress
from datetime import UTC, time
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, confirm

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.studies.loading import load_lab, open_settings

HostOption = Annotated[str, Option(help="The address to listen on.")]
PortOption = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]


class SiteHandler(SimpleHTTPRequestHandler):
    """Keeps connections open, since one page may load a file of every run. A `.gz` file goes out as it is."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser drops its open connections when a page is closed
            super().handle()

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """A wrong address gets the site's own page for that, as on a static host."""
        page = Path(self.directory) / "404.html"
        if code == HTTPStatus.NOT_FOUND and page.is_file():
            self.error_message_format = page.read_text(encoding="utf-8").replace("%", "%%")
        super().send_error(code, message, explain)


def serve(host: HostOption = "127.0.0.1", port: PortOption = 8000, lab: LabOption = Path()) -> None:
    """Preview the site in a browser."""
    site = open_settings(lab).site
    if not (site / "index.html").is_file():
        raise BadInput("the lab has no site yet. Run `litmus run` or `litmus publish`.")
    try:
        server = ThreadingHTTPServer((host, port), partial(SiteHandler, directory=site))
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None
    show(f"Serving the site at http://{host}:{server.server_port}/ until Ctrl-C.")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


def ui(
    host: HostOption = "127.0.0.1",
    port: PortOption = 3000,
    yes: Annotated[bool, Option("--yes", help="Start without asking, even at a terminal.")] = False,
    lab: LabOption = Path(),
) -> None:
    """Start Dagster's web server and daemon, whose schedules spend money.

    It first prints what is due and what that would cost. At a terminal it then asks whether to start.
    """
    opened = open_settings(lab)
    try:
        may_spend = _show_what_is_due(load_lab(lab, tolerant=True))
    except CheckFailed as damage:  # the UI is where an operator looks into it
        say(str(damage), "red")
        may_spend = True  # the studies that are sound may still be asked
    if may_spend and not yes and _is_attended() and not confirm("Start the UI and its schedules?", err=True):
        show("Nothing was started. To look without spending, use `litmus status` or `litmus serve`.")
        raise Exit(1)
    from litmus_pipeline.orchestration.supervisor import supervise

    if host not in ("127.0.0.1", "::1", "localhost"):
        say("Dagster has no login: whoever can reach this address can start runs, and spend money.", "yellow")
    supervise(opened, host, port)


def _show_what_is_due(lab: Lab) -> bool:
    """Print what the schedules would ask, and each study's fault. Returns whether there is anything to pay for."""
    from litmus_pipeline.collecting.costs import Cost
    from litmus_pipeline.collecting.forecast import forecast_of
    from litmus_pipeline.collecting.planning import Planner
    from litmus_pipeline.record.batches import open_batches

    faults, calls, cost = list(lab.invalid.values()), 0, Cost()
    for study in lab.studies.values():
        try:
            ahead = forecast_of(Planner(lab, study))
            calls, cost = calls + ahead.asks + ahead.follow_ups, cost + ahead.cost
        except BadInput as fault:
            faults.append(fault)
    for each in faults:
        say(str(each), "red")
    daily = lab.settings.schedule.daily
    is_late = lab.clock().astimezone(UTC).time() >= time.fromisoformat(daily)
    when = f"at once, since {daily} UTC has passed" if is_late else f"at {daily} UTC"
    if calls:
        show(f"Calls due: {calls:,}; estimated cost: {cost}. The UI may start today's run {when}.")
    else:
        show("No call is due now.")
    if waiting := open_batches(lab.archive):
        show(f"Open batches: {len(waiting):,}. The UI collects them, and pays for any votes on their replies.")
    return bool(calls or waiting)


def _is_attended() -> bool:
    """Whether a person can answer. A shell's background job has a terminal, but would be stopped if it read from it."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    with suppress(OSError):  # the terminal does not control this process
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True
