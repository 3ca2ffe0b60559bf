"""`litmus serve` and `litmus ui`."""

import os
import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated

from typer import Option

from litmus_pipeline.cli.options import LabOption
from litmus_pipeline.dagster_home import dagster_home
from litmus_pipeline.errors import BadInput
from litmus_pipeline.loading import open_lab, open_settings
from litmus_pipeline.terminal import show

HostOption = Annotated[str, Option(help="The address to listen on.")]
PortOption = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]


def serve(host: HostOption = "127.0.0.1", port: PortOption = 8000, lab: LabOption = Path()) -> None:
    """Preview the site in a browser."""
    site = open_settings(lab).site
    if not (site / "index.html").is_file():
        raise BadInput("the lab has no site yet. Run `litmus run` or `litmus publish`.")
    try:
        server = ThreadingHTTPServer((host, port), partial(SimpleHTTPRequestHandler, directory=site))
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from None
    show(f"Serving the site at http://{host}:{server.server_port}/ until Ctrl-C.")
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()


def ui(host: HostOption = "127.0.0.1", port: PortOption = 3000, lab: LabOption = Path()) -> None:
    """Start Dagster's web server and daemon. The schedules are on, and they spend money."""
    root = open_lab(lab).root
    environment = os.environ | {"DAGSTER_HOME": str(dagster_home(root)), "LITMUS_LAB": str(root)}
    command = ["-m", "dagster", "dev", "-m", "litmus_pipeline.definitions", "--host", host, "--port", str(port)]
    os.execve(sys.executable, [sys.executable, *command], environment)
