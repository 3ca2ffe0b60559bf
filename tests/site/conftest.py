import shutil
import threading
from functools import partial
from http.server import ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from litmus_pipeline.cli.serving import SiteHandler
from tests.site import awkward
from tests.site.reading import read_pages

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
PATIENCE_MS = 25_000
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    return awkward.build_lab(tmp_path_factory.mktemp("awkward"))


@pytest.fixture(scope="session")
def site(lab):
    return lab / "site"


@pytest.fixture(scope="session")
def pages(site):
    return read_pages(site)


class Quiet(SiteHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def base(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS.split())
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def window(browser):
    """One for all tests, so that scripts are compiled once."""
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


@pytest.fixture
def requested(window):
    addresses = []

    def note(request):
        addresses.append(request.url)

    window.on("request", note)
    yield addresses
    window.remove_listener("request", note)


@pytest.fixture
def page(window, requested, base, site):
    """Whatever a test does, the page must report no error and ask for nothing outside the site."""
    errors = []
    listeners = {
        "console": lambda message: message.type == "error" and errors.append(message.text),
        "pageerror": lambda error: errors.append(str(error)),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    window.set_viewport_size(DESKTOP)
    window.emulate_media(color_scheme="light")
    yield window
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert errors == []
    assert [each for each in requested if not each.startswith((f"{base}/", site.as_uri(), "data:", "blob:"))] == []
