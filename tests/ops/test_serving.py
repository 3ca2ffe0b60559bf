"""What `litmus ui` says and asks before it starts, and what `litmus serve` sends for a wrong address."""

import os
import pty
import socket
import subprocess
from contextlib import suppress

import httpx
import pytest

from litmus_pipeline.collecting.collector import collect
from litmus_pipeline.studies.loading import load_lab
from tests.support.labs import COMMAND, make_lab

QUESTION = "Start the UI and its schedules? [y/N]"
STARTED = "Choose another --host or --port"


@pytest.fixture
def root(tmp_path, provider):
    """Two calls are due, of $0.01 each at most."""
    settings = {
        "routes": {"desk": {"api": "openai", "base_url": provider.url}},
        "models": {"m": {"route": "desk", "price": {"input": 0, "output": 100}, "max_tokens": 100}},
        "schedule": {"daily": "00:00"},
    }
    study = {"kind": "counts", "models": ["m"], "repeats": 2, "questions": [{"id": "q", "text": "Tea?"}]}
    return make_lab(tmp_path, settings, {"poll": study})


@pytest.fixture
def ui(root):
    """The command, on a port that is taken: once it goes on to start Dagster, it ends with `STARTED`."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield [*COMMAND, "ui", "--lab", str(root), "--port", str(taken.getsockname()[1])]


def at_a_terminal(command, typed):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, **streams, start_new_session=True) as process, os.fdopen(ours, "r+b", 0) as terminal:
        os.close(theirs)
        terminal.write(typed)
        shown = b""
        with suppress(OSError):  # the terminal has closed
            while more := terminal.read(4096):
                shown += more
    return process.returncode, shown.decode()


@pytest.mark.parametrize("typed", [b"n\n", b"\n", b"\x04"], ids=["no", "enter", "end of input"])
def test_at_a_terminal_it_shows_the_cost_and_starts_nothing_unless_told_to(ui, root, provider, typed):
    status, shown = at_a_terminal(ui, typed)
    assert shown.index("Calls due: 2; estimated cost: $0.0200. The UI may start today's run at once") < shown.index(
        QUESTION
    )
    assert (status, provider.requests, (root / "data" / "dagster").exists()) == (1, [], False)


@pytest.mark.slow
@pytest.mark.parametrize(("options", "typed"), [([], b"y\n"), (["--yes"], b"")])
def test_at_a_terminal_it_starts_when_told_to(ui, options, typed):
    _, shown = at_a_terminal(ui + options, typed)
    assert ("Calls due: 2" in shown, QUESTION in shown, STARTED in shown) == (True, not options, True)


@pytest.mark.slow
def test_with_nothing_due_it_does_not_ask(ui, root):
    collect(load_lab(root))
    _, shown = at_a_terminal(ui, b"n\n")
    assert ("No call is due" in shown, STARTED in shown) == (True, True)


@pytest.mark.slow
def test_unattended_it_prints_the_cost_and_goes_on(ui):
    ended = subprocess.run(ui, input="n\n", capture_output=True, text=True, check=False)
    assert ("$0.0200" in ended.stdout, STARTED in ended.stderr) == (True, True)


def test_a_wrong_address_at_any_depth_gets_the_sites_own_page(root):
    (root / "site").mkdir()
    for name in ("index.html", "404.html"):
        (root / "site" / name).write_text(f"<p>100% {name}</p>")
    with subprocess.Popen(
        [*COMMAND, "serve", "--lab", root, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            response = httpx.get(server.stdout.readline().split()[4] + "no/such/page", trust_env=False)
        finally:
            server.terminate()
    assert (response.status_code, response.text) == (404, "<p>100% 404.html</p>")
