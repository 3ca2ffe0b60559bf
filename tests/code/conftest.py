import pytest

from litmus_pipeline.sandbox import open_sandbox
from litmus_pipeline.sandbox.process import SandboxFault


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        return open_sandbox("bubblewrap")
    except SandboxFault as fault:
        pytest.skip(str(fault))


@pytest.fixture(scope="session")
def wasm():
    return open_sandbox("wasm")


@pytest.fixture(scope="session")
def best():
    return open_sandbox("auto")
