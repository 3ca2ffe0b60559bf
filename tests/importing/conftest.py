import pytest

from tests.importing.kitchen import kitchen


@pytest.fixture
def root(tmp_path):
    return kitchen(tmp_path)
