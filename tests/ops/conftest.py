import pytest

from tests.ops.world import Webhook


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server
