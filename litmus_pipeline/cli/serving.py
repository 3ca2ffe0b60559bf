"""`litmus serve` and `litmus ui`."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated

from typer import Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.common.terminal import say, show
from litmus_pipeline.errors import BadInput, CheckFailed
from litmus_pipeline.lab.loading import open_lab, open_settings

HostOption = Annotated[str, Option(help="The address to listen on.")]
PortOption = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]


class SiteHandler(SimpleHTTPRequestHandler):
    """Keeps connections open, since one page may load a file of every run. A `.gz` file goes out as it is."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True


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


def ui(host: HostOption = "127.0.0.1", port: PortOption = 3000, lab: LabOption = Path()) -> None:
    """Start Dagster's web server and daemon. The schedules are on, and they spend money."""
    opened = open_settings(lab)
    try:
        faults: list[Exception] = [*open_lab(lab, tolerant=True).invalid.values()]
    except CheckFailed as damage:  # the UI is where an operator looks into it
        faults = [damage]
    for fault in faults:
        say(str(fault), "red")
    from litmus_pipeline.orchestration.supervisor import supervise

    if host not in ("127.0.0.1", "::1", "localhost"):
        say("Dagster has no login: whoever can reach this address can start runs, and spend money.", "yellow")
    supervise(opened, host, port)
