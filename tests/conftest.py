import gc
import signal
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.provider import Provider

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# The `pytest` script puts its own folder on the path, where a script jsonpath.py would hide the module of that name.
sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != Path(sysconfig.get_path("scripts")).resolve()]
gc.set_threshold(100_000)  # as the command does
# In a background job SIGINT starts ignored. Dagster would copy that to SIGTERM, and no child could then be stopped.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--require-browser", action="store_true", help="Fail a test that would skip for want of Chromium.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--require-browser") and "chromium" in str(report.longrepr).lower():
        report.outcome, report.longrepr = "failed", "This test needs chromium on the PATH."
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party recordings and tools beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the third-party recordings are not beside this checkout")
    return folder


@pytest.fixture
def provider():
    with Provider() as server:
        yield server
